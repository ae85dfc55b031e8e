// Which episode explains which. A link needs a way through the graph, its scope, and a cause that began in time.

import { clamp } from '../../model/clamp';
import type { Row } from '../../model/rows';
import type { Task } from '../../model/task';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { groupBy } from '../collections';
import { GRAPH } from '../knowledge';
import { indexAtTime, rowsDuring, spreadOf, startTimesOf } from '../row-lists';
import { SpanIndex } from '../spans';
import { SIGNIFICANCES, type Episode } from './episode';
import { depthOf, pathsTo, shownBy, type Path } from './graph';
import type { Scopes } from './scopes';
import { SHORTEST_BREAK } from './stretches';

export interface Link {
  readonly parent: Episode;
  /** Absent if the episode is a sign of its parent, and no effect. */
  readonly because?: string;
}

/** A cause is often logged late, when a call times out. */
const LEAD = 5 * SECOND;
/** Effects outlast a cause by half its length, within these limits. */
const SHORTEST_LAG = 6 * SECOND;
const LONGEST_LAG = MINUTE;
const PROBES = 12;

/** A time in which an episode can have effects. */
interface Window extends TimeSpan {
  readonly episode: Episode;
  /** The earliest that the episode can have begun. */
  readonly onset: Micros;
  readonly isDowntime: boolean;
}

/** Where to look for what explains an episode: among the windows of one key, in one scope. */
type Search = Pick<Path, 'cause' | 'scope'>;

/** The windows of the episodes, by condition and by what they reach. Thousands of pods can fail at once. */
class Windows {
  private readonly byKey = new Map<string, Window[]>();
  private readonly indexes = new Map<string, Map<string, SpanIndex<Window>>>();

  constructor(
    private readonly store: EventStore,
    private readonly scopes: Scopes,
    episodes: readonly Episode[],
  ) {
    const add = (key: string | undefined, windows: Window[]): void => {
      if (key !== undefined && !this.byKey.get(key)?.push(...windows)) this.byKey.set(key, [...windows]);
    };
    for (const episode of episodes) {
      const { topic, downtime } = episode;
      const own = windowsOf(store, episode);
      add(topic.condition, own);
      for (const kind of topic.causes ?? []) add(`causes ${kind}`, own);
      // A death is logged as it happens.
      const down = downtime ? [windowOf(episode, downtime, SECOND, true)] : [];
      add(downtime?.condition, down);
      add(downtime && `down ${downtime.component}`, down);
    }
  }

  has({ cause }: Search): boolean {
    return this.byKey.has(cause);
  }

  /** Lines without a time meet only the windows that have none. */
  touching(search: Search, effect: Episode, span: TimeSpan): Window[] {
    if (!this.has(search)) return [];
    const indexes = this.scopes.within(search.scope, effect).flatMap((name) => this.indexesOf(search).get(name) ?? []);
    const when = Number.isNaN(span.start) ? { start: Infinity, end: Infinity } : span;
    return [...new Set(indexes.flatMap((index) => index.touching(when)))];
  }

  /**
   * The windows that pass a test, if together they hold at least half of an episode, the fullest first. A fault of its
   * own must not vanish inside a shorter one.
   */
  covering(search: Search, effect: Episode, test: (window: Window) => boolean): Window[] {
    if (!this.has(search)) return [];
    const times = Array.from(spreadOf(effect.rows, PROBES), (row) => this.store.time(row));
    const fitting = this.touching(search, effect, { start: Math.min(...times), end: Math.max(...times) }).filter(test);
    const holds = ({ start, end }: Window, time: Micros): boolean => !(time < start || time > end);
    if (times.filter((time) => fitting.some((window) => holds(window, time))).length * 2 < times.length) return [];
    return fitting
      .map((window) => ({ window, count: times.filter((time) => holds(window, time)).length }))
      .sort((a, b) => b.count - a.count)
      .flatMap(({ window, count }) => (count > 0 ? window : []));
  }

  private indexesOf({ cause, scope }: Search): Map<string, SpanIndex<Window>> {
    const key = `${cause} ${scope}`;
    if (!this.indexes.has(key)) {
      const named = this.byKey
        .get(cause)!
        // One pod's trouble shows only at each retry, and lasts in between.
        .map((it) => (scope === 'same-subject' ? { ...it, end: Math.max(it.end, it.episode.end) } : it))
        .sort((a, b) => a.start - b.start)
        .flatMap((window) => this.scopes.reachOf(scope, window.episode).map((name) => ({ name, window })));
      const byName = [...groupBy(named, ({ name }) => name)];
      this.indexes.set(key, new Map(byName.map(([name, own]) => [name, new SpanIndex(own.map((it) => it.window))])));
    }
    return this.indexes.get(key)!;
  }
}

function windowOf(episode: Episode, { start, end }: TimeSpan, lead: Micros, isDowntime = false): Window {
  if (Number.isNaN(start)) return { start: -Infinity, end: Infinity, onset: -Infinity, episode, isDowntime };
  const lag = isDowntime ? SHORTEST_LAG : (episode.lingers ?? clamp((end - start) / 2, SHORTEST_LAG, LONGEST_LAG));
  return { start: start - lead, end: end + lag, onset: Math.min(start, episode.start) - lead, episode, isDowntime };
}

/** A fault that shows every few minutes does not explain all that happens in between. */
function windowsOf(store: EventStore, episode: Episode): Window[] {
  const spans: TimeSpan[] = [];
  const { rows } = episode;
  // A bundle's state is one line, which comes long after the trouble began.
  let [start, end] = [episode.start, startTimesOf(store, rows.subarray(0, 1))[0]!];
  // A storm has a million rows, so this leaps to each that is logged late enough to follow a gap.
  for (let from = 0, at; from < rows.length; from = at) {
    at = Math.max(from + 1, indexAtTime(store, rows, end + 2 * LONGEST_LAG + 1));
    const begun = startTimesOf(store, rows.subarray(from, from + 1))[0]!;
    if (begun - end > 2 * LONGEST_LAG) {
      spans.push({ start, end });
      start = end = begun;
    }
    end = Math.max(end, store.time(rows[at - 1]!));
  }
  spans.push({ start, end: episode.end });
  const { delay = 0, lingers = 0 } = episode;
  // Near the log's start, the effects may be those of a line from before it.
  const unseen = lingers > 0 && episode.start - (store.timeSpan?.start ?? NaN) < lingers ? lingers : 0;
  return spans.map((span) => windowOf(episode, span, Math.max(LEAD, delay, unseen)));
}

function pathsOf({ topic: { condition, kind }, isMistake }: Episode): Path[] {
  const ofOwnRules = [kind, condition].map((name): Path => ({
    cause: `causes ${name}`,
    scope: 'cluster',
    because: 'your rule says so',
  }));
  return [...ofOwnRules, ...pathsTo(condition ?? '').filter(({ scope }) => !isMistake || scope === 'same-subject')];
}

/** Faults that follow each other can have the same effect, whose lines then look like one episode. */
export function* cutBetweenCauses(store: EventStore, scopes: Scopes, episodes: readonly Episode[]): Task<Episode[]> {
  const windows = new Windows(
    store,
    scopes,
    episodes.filter(({ significance }) => significance !== 'minor'),
  );
  const parts: Episode[] = [];
  for (const episode of episodes) {
    const { topic, rows } = episode;
    // An alarm such as repeated elections is made of its signs, and stays whole.
    const signs = episode.significance === 'alarm' ? (GRAPH[topic.condition ?? '']?.signs ?? []) : [];
    const paths = topic.partOf ? pathsOf(episode).filter((it) => windows.has(it) && !signs.includes(it.cause)) : [];
    const causesAt = (time: Micros): Episode[] =>
      paths.flatMap((path) => windows.touching(path, episode, { start: time, end: time }).map((it) => it.episode));
    let from = 0;
    for (let at = 1; paths.length > 0 && at < rows.length; at++) {
      const [last, next] = [store.time(rows[at - 1]!), store.time(rows[at]!)];
      if (!(next - last > SHORTEST_BREAK)) continue;
      const [before, after] = [causesAt(last), causesAt(next)];
      if (after.every((cause) => cause === episode) || before.length === 0) continue;
      if (before.some((cause) => after.includes(cause))) continue;
      parts.push(topic.partOf!(episode, rows.subarray(from, at)));
      from = at;
    }
    parts.push(from > 0 ? topic.partOf!(episode, rows.subarray(from)) : episode);
    yield;
  }
  // A part is in turn the cause of other things.
  return parts.length > episodes.length ? yield* cutBetweenCauses(store, scopes, parts) : parts;
}

/** Maps each episode that something explains to that. */
export function* link(store: EventStore, scopes: Scopes, episodes: readonly Episode[]): Task<Map<Episode, Link>> {
  const windows = new Windows(store, scopes, episodes);
  const links = new Map<Episode, Link>();
  for (const episode of episodes) if (episode.signOf) links.set(episode, { parent: episode.signOf });
  const descendsFrom = (episode: Episode | undefined, ancestor: Episode): boolean =>
    episode !== undefined && (episode === ancestor || descendsFrom(links.get(episode)?.parent, ancestor));
  const holds = ({ rows }: Episode, row: Row): boolean =>
    rowsDuring(store, rows, { start: store.time(row), end: store.time(row) }).includes(row);

  // The least telling choose first, so that of two sides of one condition, the more telling is left as the head.
  const inOrder = episodes.toSorted((a, b) => (b.topic.order ?? 0) - (a.topic.order ?? 0));
  for (const find of [signOf, causeOf]) {
    for (const episode of inOrder.filter((it) => !links.has(it))) {
      const isFree = (other: Episode): boolean => other.topic !== episode.topic && !descendsFrom(other, episode);
      const { lastWords } = episode;
      const quoting = lastWords === undefined ? [] : episodes.filter((it) => isFree(it) && holds(it, lastWords));
      const quoted = quoting.map((parent) => ({ parent, because: 'its last words say so' }));
      const found = bestOf([...quoted, ...find(windows, scopes, episode, isFree)]);
      if (found) links.set(episode, found);
      yield;
    }
  }
  return links;
}

type IsFree = (other: Episode) => boolean;

const SCOPE_OF_SIGNS = { cluster: 'cluster', host: 'same-host', workload: 'same-subject' } as const;

/** The episodes that show the same trouble from a more telling side. */
function signOf(windows: Windows, scopes: Scopes, sign: Episode, isFree: IsFree): Link[] {
  const { topic, downtime, lastWords } = sign;
  const own = downtime?.isExplained === false ? downtime.condition : topic.condition;
  const holders = (own === undefined ? [] : shownBy(own)).flatMap((condition) => {
    const fits = ({ episode: other, isDowntime }: Window): boolean =>
      isFree(other) &&
      !(isDowntime && !other.downtime!.isExplained) &&
      (other.significance === 'alarm' || (condition === own && other.significance === 'brief')) &&
      // What a workload sees must not speak for the platform.
      (isDowntime || !scopes.isFromWorkload(other));
    return windows.covering({ cause: condition, scope: SCOPE_OF_SIGNS[GRAPH[condition]!.extent] }, sign, fits);
  });
  // A kubelet says that a static pod keeps crashing, and the pod's own log says why.
  const ofPod = downtime?.isExplained && lastWords === undefined ? `down ${downtime.component}` : '';
  const crashes = windows.covering(
    { cause: ofPod, scope: 'cluster' },
    sign,
    ({ episode }) => isFree(episode) && episode.lastWords !== undefined,
  );
  return [...holders, ...crashes].map(({ episode, isDowntime }) => ({
    parent: episode,
    because: isDowntime && !downtime ? 'it was not running' : undefined,
  }));
}

function causeOf(windows: Windows, scopes: Scopes, effect: Episode, isFree: IsFree): Link[] {
  return pathsOf(effect).flatMap((path) => {
    const fits = ({ episode }: Window): boolean =>
      isFree(episode) && isEnough(episode, effect) && !scopes.isImmune(effect, episode);
    // A process that vanished shows it only by its next start, and died at some time before that.
    const away = effect.downtime?.isExplained === false && { start: effect.downtime.start, end: effect.start };
    const found = away ? windows.touching(path, effect, away).filter(fits) : windows.covering(path, effect, fits);
    return found
      .filter(({ onset }) => !(onset > effect.start))
      .map(({ episode }) => ({ parent: episode, because: path.because }));
  });
}

/** The most significant, then the deepest. */
function bestOf(found: readonly Link[]): Link | undefined {
  const rankOf = ({ parent: { significance, topic, downtime } }: Link): number =>
    -100 * SIGNIFICANCES.indexOf(significance) + Math.max(depthOf(topic.condition), depthOf(downtime?.condition));
  return found.reduce<Link | undefined>(
    (best, next) => (best && rankOf(best) >= rankOf(next) ? best : next),
    undefined,
  );
}

/** Slight trouble must not be blamed for a death, and what any start brings is no effect of a slow disk. */
function isEnough(cause: Episode, effect: Episode): boolean {
  if (effect.significance === 'routine' && !cause.downtime && !effect.downtime) return cause.significance === 'routine';
  if (effect.topic.condition === 'stopped') return cause.significance === 'alarm' && cause.severity === 'error';
  // A kubelet that cannot reach the apiserver does not thereby crash the apiserver's pod.
  const absence = effect.lastWords === undefined && effect.downtime?.isExplained && effect.downtime.condition;
  if (absence && pathsTo(cause.topic.condition ?? '').some((path) => path.cause === absence)) return false;
  if (cause.significance === 'alarm') return true;
  if (effect.downtime) return effect.lastWords !== undefined && effect.start - cause.end < LEAD;
  return cause.significance !== 'minor';
}
