// Two clients that keep writing one object in turn.

import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND } from '../../model/time';
import { objectOf } from '../../query/syntax/values';
import { groupBy } from '../collections';
import { concatRows, inTimeOrder, rowsDuring } from '../row-lists';
import { clientOf, type Sighting } from './misbehaviour';
import { burstsOf, type Burst, type Pace } from './repeats';
import { isBuiltIn, type Survey } from './requests';

const TURNS = 16;

/** Two agents that each note something on an object every ten seconds also take turns, but no faster than this. */
const PACE: Pace = { count: TURNS, perSecond: 0.4 };

/** An autoscaler acts every 15 seconds, and writes only when it finds another count than its own. */
const SCALING_PACE: Pace = { count: TURNS, perSecond: 0.01 };

/** A rollout or an install also has writers that take turns, for a few seconds. */
const SHORTEST = 20 * SECOND;

/** The scale has a path of its own, so for these the two sides may meet only by the object's name. */
const SCALABLE = /^(?:deployments|statefulsets|replicasets|rollouts)$/;

export function* findFights(survey: Survey): Task<Sighting[]> {
  const { store, clientAt, pathAt } = survey;
  const paths: { object: string; isScale: boolean; rows: Rows }[] = [];
  for (const rows of yield* survey.groups(['write'], pathAt, TURNS / 2)) {
    const first = rows[0]!;
    if (!SCALABLE.test(store.traits(first).resource) && rows.every((row) => clientAt(row) === clientAt(first)))
      continue;
    const event = store.event(first);
    // The status is where controllers answer what others write.
    if (event.subresource !== 'status')
      paths.push({ object: objectOf(event), isScale: event.subresource === 'scale', rows });
    yield;
  }
  const found: Sighting[] = [];
  for (const own of groupBy(paths, ({ object }) => object).values()) {
    const writes = concatRows(own);
    if (writes.every((row) => clientAt(row) === clientAt(writes[0]!))) continue;
    const scalings = new Set(concatRows(own.filter(({ isScale }) => isScale)));
    found.push(...fightsOver(survey, yield* inTimeOrder(store, writes), scalings));
  }
  return found;
}

/** `writes` are those of one object, in order of time, and `scalings` those of them that went to its scale. */
function fightsOver({ store, clientAt }: Survey, writes: Rows, scalings: ReadonlySet<Row>): Sighting[] {
  const counts = new Map<number, number>();
  writes.forEach((row) => counts.set(clientAt(row), (counts.get(clientAt(row)) ?? 0) + 1));
  const [one, other] = [...counts].sort((a, b) => b[1] - a[1]).map(([client]) => client);
  const theirs = writes.filter((row) => clientAt(row) === one || clientAt(row) === other);
  const turns = theirs.filter((row, at) => at === 0 || clientAt(row) !== clientAt(theirs[at - 1]!));
  const isOverScale = ({ rows }: Burst): boolean => rows.filter((row) => scalings.has(row)).length >= rows.length / 3;
  const overScale = burstsOf(store, turns, [SCALING_PACE]).filter(isOverScale);
  return (overScale.length > 0 ? overScale : burstsOf(store, turns, [PACE])).flatMap((burst) => {
    const rows = rowsDuring(store, theirs, burst).toSorted();
    const sides = Array.from(rowsDuring(store, turns, burst).subarray(0, 2), (row) => store.event(row));
    // A built-in controller that answers each write is doing its job, unless it is the autoscaler.
    const isAnswer = sides.some((event) => !scalings.has(event.row) && isBuiltIn(event));
    if (burst.end - burst.start < SHORTEST || burst.rows.length < rows.length * 0.8 || isAnswer) return [];
    return {
      kind: 'controller-fight',
      rows,
      clients: [...new Set(sides.map(clientOf))],
      names: [sides[0]!.name ?? ''],
    };
  });
}
