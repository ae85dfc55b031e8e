// Objects that pile up, and objects that vanish in bulk.

import type { EventDetails } from '../../model/event';
import { NO_ROWS, type Row, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MINUTE, SECOND } from '../../model/time';
import { tallyOf } from '../collections';
import { inTimeOrder, rowsDuring, unionOf } from '../row-lists';
import type { Sighting } from './misbehaviour';
import { burstsOf, fewestOf, pairOf, repeatsOf, withFewAlike, type Burst, type Pace } from './repeats';
import { groupByUri, isBuiltIn, type Survey } from './requests';

/** A large chart has some hundred objects of one kind, and creates them within seconds. */
const LEAK_PACES: readonly Pace[] = [
  { count: 250, perSecond: 2 },
  { count: 1000, perSecond: 0.05 },
];
const SHORTEST_LEAK = 20 * SECOND;
const CLEANED_UP = 0.1;

export function* findLeaks(survey: Survey): Task<Sighting[]> {
  const { store, clientAt, resourceAt } = survey;
  const bursts = (yield* repeatsOf(survey, 'create', fewestOf(LEAK_PACES)))
    .flatMap((rows) => burstsOf(store, rows, LEAK_PACES))
    .filter(({ rows, start, end }) => end - start >= SHORTEST_LEAK && !store.details(rows[0]!).subresource)
    // Whoever cleans up may do so long afterwards.
    .map((burst) => ({ ...burst, end: Infinity }));
  const kept = yield* withFewAlike(survey, bursts, {
    others: ['delete'],
    keyAt: pairOf(clientAt, resourceAt),
    share: CLEANED_UP,
  });
  // Others may clean up too, one by one or all at once. To tell that takes the text of their deletes.
  const resources = new Set(kept.map(({ rows }) => resourceAt(rows[0]!)));
  const collectionOf = (uri: string, row: Row): string => {
    const { resource } = store.traits(row);
    return resource === 'namespaces' ? resource : `${resource} ${namespaceIn(uri)}`;
  };
  const deletes = yield* survey.rowsWith(['delete'], (row) => resources.has(resourceAt(row)));
  const swept = yield* groupByUri(store, deletes, collectionOf);
  return kept.flatMap(({ start, rows }) => {
    const collection = collectionOf(store.details(rows[0]!).uri ?? '', rows[0]!);
    const later = (swept.get(collection) ?? NO_ROWS).filter((row) => store.time(row) >= start);
    const isCleanedUp =
      later.length >= CLEANED_UP * rows.length || later.some((row) => store.traits(row).verb !== 'delete');
    return isCleanedUp ? [] : { kind: 'object-leak', rows };
  });
}

const FEWEST_NAMESPACES_DELETED = 5;
const DELETION_PACE: Pace = { count: FEWEST_NAMESPACES_DELETED, perSecond: 0.2 };

/** Uninstalling a chart deletes as many objects, but in one namespace or two. */
const FEWEST_DELETED = 50;
const FEWEST_NAMESPACES = 3;

/** Programs sweep these up as a matter of course. */
const SHORT_LIVED = /^(?:pods|jobs|replicasets|controllerrevisions|\w*reports|\w*runs|workflows)$/;

/** The namespace controller waits 5 seconds before it starts, and a pod has 30 to stop. */
const CLEAN_UP_TIME = 2 * MINUTE;

export function* findMassDeletions(survey: Survey): Task<Sighting[]> {
  const { store, clientAt } = survey;
  const roles = new Map<number, ReturnType<typeof roleOf>>();
  const roleAt = (row: Row): ReturnType<typeof roleOf> =>
    roles.get(clientAt(row)) ?? roles.set(clientAt(row), roleOf(store.details(row))).get(clientAt(row))!;
  const isSuspect = (row: Row): boolean =>
    roleAt(row) === 'person' || (roleAt(row) === 'program' && !SHORT_LIVED.test(store.traits(row).resource));
  // A namespace is swept for every resource, whether it has any or not, so the controllers' sweeps do not count.
  const isCleanUp = (row: Row): boolean => roleAt(row) === 'built-in' && store.traits(row).verb === 'delete';
  const [bursts, found]: [Burst[][], Sighting[]] = [[], []];
  for (const rows of yield* survey.groups(['delete'], clientAt, DELETION_PACE.count, isSuspect))
    bursts.push(burstsOf(store, yield* inTimeOrder(store, rows), [DELETION_PACE]));
  let controllers: Rows | undefined;
  // A client that creates about as much as it deletes is replacing things.
  const creates = { others: ['create'], keyAt: clientAt, share: 0.5 } as const;
  for (const { rows, start, end } of yield* withFewAlike(survey, bursts.flat(), creates)) {
    const resources = new Map(tallyOf([...rows], (row) => store.traits(row).resource));
    if (rows.length < FEWEST_DELETED && (resources.get('namespaces') ?? 0) < FEWEST_NAMESPACES_DELETED) continue;
    const namespaces = [...(yield* groupByUri(store, rows, namespaceIn)).keys()].filter(Boolean).sort();
    if (namespaces.length < FEWEST_NAMESPACES) continue;
    controllers ??= yield* inTimeOrder(store, yield* survey.rowsWith(['delete'], isCleanUp));
    const soonAfter = rowsDuring(store, controllers, { start, end: end + CLEAN_UP_TIME });
    const cleanUp = yield* groupByUri(store, soonAfter.toSorted(), namespaceIn);
    const aftermath = unionOf(namespaces.map((name) => ({ rows: cleanUp.get(name) ?? NO_ROWS })));
    found.push({ kind: 'mass-delete', rows, resources: [...resources.keys()], namespaces, aftermath });
  }
  return found;
}

function roleOf(details: EventDetails): 'built-in' | 'person' | 'program' {
  return isBuiltIn(details) ? 'built-in' : details.agent?.startsWith('kubectl') ? 'person' : 'program';
}

/** Empty for what is in no namespace. A namespace is in itself. */
function namespaceIn(uri: string): string {
  return /\/namespaces\/([^/?]+)/.exec(uri)?.[1] ?? '';
}
