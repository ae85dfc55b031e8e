// Which episode explains which. Both the mechanism and the times must agree.

import type { Task } from '../../model/task';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { tallyOf } from '../collections';
import { SpanIndex } from '../spans';
import { sampleOf, SHORTEST_BREAK, startTimeOf, type Episode, type Topic } from './episode';

export function symptomOf({ symptom, kind }: Topic): string {
  return symptom ?? kind;
}

/** A cause is often logged late, when a call times out. */
const LEAD = 5 * SECOND;
/** Effects outlast a cause by half its length, within these limits. */
const SHORTEST_LAG = 6 * SECOND;
const LONGEST_LAG = MINUTE;
const SAMPLES = 12;

/** A time in which an episode can have effects. */
interface Window extends TimeSpan {
  readonly episode: Episode;
}

interface Cause {
  readonly topic: Topic;
  readonly index: SpanIndex<Window>;
}

/** The deepest first. */
function causesAmong(store: EventStore, episodes: readonly Episode[]): Cause[] {
  const windows = new Map<Topic, Window[]>();
  for (const episode of episodes) {
    if (!windows.has(episode.topic)) windows.set(episode.topic, []);
    windows.get(episode.topic)!.push(...windowsOf(store, episode));
  }
  return [...windows]
    .map(([topic, own]) => ({ topic, index: new SpanIndex(own.sort((a, b) => a.start - b.start)) }))
    .sort((a, b) => reachOf(b.topic) - reachOf(a.topic));
}

/** Faults that follow each other can have the same effect, whose lines then look like one episode. */
export function* cutBetweenCauses(store: EventStore, episodes: readonly Episode[]): Task<Episode[]> {
  const causes = causesAmong(
    store,
    episodes.filter(({ standing }) => standing !== 'weak'),
  );
  const parts: Episode[] = [];
  for (const episode of episodes) {
    const { topic, rows } = episode;
    const possible = causes.filter((cause) => cause.topic !== topic && canCause(cause.topic, topic));
    const causesAt = (time: Micros): Episode[] =>
      possible.flatMap(({ index }) => index.touching({ start: time, end: time }).map((window) => window.episode));
    let from = 0;
    for (let at = 1; topic.partOf && possible.length > 0 && at < rows.length; at++) {
      const [last, next] = [store.time(rows[at - 1]!), store.time(rows[at]!)];
      if (!(next - last > SHORTEST_BREAK)) continue;
      const [before, after] = [causesAt(last), causesAt(next)];
      if (before.length === 0 || after.length === 0 || before.some((cause) => after.includes(cause))) continue;
      parts.push(topic.partOf(episode, rows.subarray(from, at)));
      from = at;
    }
    parts.push(from > 0 ? topic.partOf!(episode, rows.subarray(from)) : episode);
    yield;
  }
  // A part is in turn the cause of other things.
  return parts.length > episodes.length ? yield* cutBetweenCauses(store, parts) : parts;
}

/** Maps each effect to its cause. */
export function* nest(store: EventStore, episodes: readonly Episode[]): Task<Map<Episode, Episode>> {
  const causes = causesAmong(store, episodes);
  const parents = new Map<Episode, Episode>();
  const descendsFrom = (episode: Episode | undefined, ancestor: Episode): boolean =>
    episode !== undefined && (episode === ancestor || descendsFrom(parents.get(episode), ancestor));
  // Symptoms choose first, so that of two that could each explain the other, the lesser becomes the effect.
  for (const effect of episodes.toSorted((a, b) => reachOf(a.topic) - reachOf(b.topic))) {
    const candidates = causes
      .filter(({ topic }) => topic !== effect.topic && canCause(topic, effect.topic))
      .flatMap(({ index }) => coveringEpisode(store, index, effect) ?? [])
      .filter((cause) => !descendsFrom(cause, effect) && isEnough(cause, effect));
    const cause = candidates.find(({ standing }) => standing === 'alarm') ?? candidates[0];
    if (cause) parents.set(effect, cause);
    yield;
  }
  return parents;
}

/** A few lines explain a death if it quotes them, or if they say that a server was not there.  */
function isEnough(cause: Episode, effect: Episode): boolean {
  const symptom = symptomOf(effect.topic);
  // What any start brings is no effect of a slow disk, but an absent server is the very reason for it.
  const isAbsence = cause.activeUntil !== undefined || cause.topic.kind.endsWith('-unreachable');
  if (cause.standing === 'alarm') return effect.standing !== 'routine' || isAbsence || symptom.endsWith('restart');
  if (cause.standing === 'routine' && effect.start < cause.start - 2 * SECOND) return symptom.endsWith('-restart');
  if (cause.standing !== 'weak') return symptom !== 'restart';
  const isQuoted = symptom.startsWith('exit:');
  return (
    effect.standing === 'alarm' &&
    (isQuoted ||
      (['exit', 'lease-lost', 'leader-election'].includes(symptom) && cause.topic.kind.endsWith('-unreachable')))
  );
}

/** The more that something can cause, the deeper it lies. */
export function reachOf({ causes = [], includes = [], implies = [] }: Topic): number {
  return new Set([...causes, ...includes, ...implies]).size;
}

function canCause(cause: Topic, effect: Topic): boolean {
  const symptom = symptomOf(effect);
  // A program's last words can quote the cause.
  return (
    [cause.causes, cause.includes, cause.implies].some((kinds) => kinds?.includes(symptom)) ||
    symptom === `exit:${symptomOf(cause)}`
  );
}

/** A fault that shows every few minutes does not explain all that happens in between. */
function windowsOf(store: EventStore, episode: Episode): Window[] {
  const { start, end, rows, activeUntil = end } = episode;
  // A death is logged as it happens.
  const lead = episode.activeUntil === undefined ? LEAD : SECOND / 2;
  if (Number.isNaN(start)) return [{ start: -Infinity, end: Infinity, episode }];
  const spans = [{ start: episode.activeFrom ?? start, end: start }];
  for (const row of rows) {
    const [last, from] = [spans.at(-1)!, startTimeOf(store, row)];
    if (from - last.end > 2 * LONGEST_LAG && episode.activeUntil === undefined) spans.push({ start: from, end: from });
    spans.at(-1)!.end = Math.max(spans.at(-1)!.end, store.time(row));
  }
  spans.at(-1)!.end = Math.max(end, activeUntil);
  return spans.map((span) => ({
    start: span.start - lead,
    end: span.end + Math.min(Math.max((span.end - span.start) / 2, SHORTEST_LAG), LONGEST_LAG),
    episode,
  }));
}

/** At least half of an effect must lie within its cause, so that a fault of its own does not vanish inside another. */
function coveringEpisode(store: EventStore, index: SpanIndex<Window>, effect: Episode): Episode | undefined {
  if (Number.isNaN(effect.start)) return index.all.find(({ end }) => end === Infinity)?.episode;
  const sample = sampleOf(effect.rows, SAMPLES);
  const covering = sample.flatMap(
    (row) => index.touching({ start: store.time(row), end: store.time(row) }).at(-1) ?? [],
  );
  if (covering.length * 2 < sample.length) return undefined;
  const [[first]] = tallyOf(covering, ({ episode }) => String(episode.start)) as [[string, number]];
  return covering.find(({ episode }) => String(episode.start) === first)!.episode;
}
