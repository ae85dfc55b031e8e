// Clients that misbehave with fast requests. They are judged by repetition without progress, not by rate alone.

import type { Traits } from '../../model/event';
import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { groupBy } from '../collections';
import { spanOfRows, unionOf } from '../row-lists';
import { recordKindOf } from '../requests/request-records';
import { overlapOf, splitAtGaps } from '../spans';
import { findFights } from './fights';
import { brokenWatches, findLoops } from './loops';
import { clientOf, joined, keyOf, type Misbehaviour, type Sighting } from './misbehaviour';
import { findLeaks, findMassDeletions } from './objects';
import { Survey } from './requests';
import { findDeprecatedApis, findRefusals } from './verdicts';

/** Each kind of record that the log has is judged apart. Traces are of no use: they show only the requests that were slow. */
export type Surveys = Map<'audit' | 'access', Survey>;

/** The caller has them read the rows, in a pass over the text that it makes anyway. */
export function surveysOf(store: EventStore, rows: Rows): Surveys {
  const surveys: Surveys = new Map();
  for (const kind of ['audit', 'access'] as const) {
    const isRecord = (traits: Traits): boolean => traits.isRequest && recordKindOf(traits) === kind;
    if (store.allTraits.some(isRecord)) surveys.set(kind, new Survey(store, rows, isRecord));
  }
  return surveys;
}

/** In order of their start. */
export function* findMisbehaviour(surveys: Surveys): Task<Misbehaviour[]> {
  const audited = yield* findIn(surveys, 'audit');
  // Access lines name no user, but an audit policy may leave out what they show.
  const others = (yield* findIn(surveys, 'access')).filter((it) => !audited.some((other) => isSame(it, other)));
  return [...audited, ...others].sort((a, b) => a.start - b.start);
}

function* findIn(surveys: Surveys, kind: 'audit' | 'access'): Task<Misbehaviour[]> {
  const survey = surveys.get(kind);
  if (!survey) return [];
  const [fights, refusals] = [yield* findFights(survey), kind === 'audit' ? yield* findRefusals(survey) : []];
  const sightings = [
    ...fights,
    ...refusals,
    ...(kind === 'audit' ? yield* findDeprecatedApis(survey) : []),
    // Each side of a fight is a loop too, and a policy refuses with the status of an invalid write.
    ...(yield* findLoops(survey, unionOf([...fights, ...refusals]))),
    ...(yield* findLeaks(survey)),
    ...(yield* findMassDeletions(survey)),
  ];
  const facts = sightings.map((sighting) => complete(survey.store, sighting)).sort((a, b) => a.start - b.start);
  const found: Misbehaviour[] = [];
  for (const fact of [...groupBy(facts, keyOf).values()].flatMap((alike) => splitAtGaps(alike, 0).map(joined))) {
    const aftermath = fact.kind === 'watch-storm' ? yield* brokenWatches(survey, fact) : fact.aftermath;
    found.push({ ...fact, aftermath, allRequests: survey.countDuring(fact) });
    yield;
  }
  return found;
}

function complete(store: EventStore, sighting: Sighting): Misbehaviour {
  const first = store.event(sighting.rows[0]!);
  return {
    clients: [clientOf(first)],
    program: clientOf({ ...first, user: first.agent ? undefined : first.user }),
    resources: [first.resource],
    namespaces: first.namespace ? [first.namespace] : [],
    names: [],
    aliases: [],
    allRequests: 0,
    ...spanOfRows(store, sighting.rows),
    ...sighting,
  };
}

function isSame(a: Misbehaviour, b: Misbehaviour): boolean {
  const isAlike = a.kind === b.kind || (a.kind === 'invalid-writes' && b.kind === 'admission-refused');
  const isSameObject = a.names.length === 0 || a.names.some((name) => b.names.includes(name));
  return (
    isAlike &&
    a.resources[0] === b.resources[0] &&
    (a.namespaces.length === 0 || a.namespaces.some((name) => b.namespaces.includes(name))) &&
    isSameObject &&
    overlapOf(a, b) > -SECOND
  );
}
