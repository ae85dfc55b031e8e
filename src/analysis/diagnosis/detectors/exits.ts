// The ends of lifetimes: crashes, failed starts, restarts and shutdowns.

import type { Row } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { MINUTE, SECOND, type Micros } from '../../../model/time';
import { groupBy } from '../../collections';
import { componentNamed, ruleOf } from '../../knowledge';
import { maskMessage } from '../../patterns/template';
import { rowsWithout } from '../../row-lists';
import type { Context } from '../context';
import type { Episode, Significance, State, Topic } from '../episode';
import { judge, LONG_OVER } from '../judgement';
import { lastLineOf, LONGEST_SHUTDOWN_LULL, VAGUE, type End } from '../lifetimes';
import { isApplication, type Place } from '../places';
import { FOR_LAST_WORDS, readLine } from '../reading';
import { witnessAt, type Signal } from '../signals';
import { stretchesOf, type Stretch } from '../stretches';
import { factsOfExits, LOOP, type Exit } from './exit-wording';

interface ExitEpisode extends Episode {
  readonly exits: readonly Exit[];
}

/** The kubelet waits up to five minutes before it starts a container again. */
const EXIT_BREAK = 6 * MINUTE;

export function* readExits(context: Context): Task<Exit[]> {
  const candidates = {
    ...FOR_LAST_WORDS,
    rules: [...context.ownRules.filter(({ exit }) => exit), ...FOR_LAST_WORDS.rules],
  };
  const exits: Exit[] = [];
  for (const own of context.lifetimes.values()) {
    const lastServed = own.findLastIndex(({ ready, end }) => ready.length > 0 || end?.how !== 'failed');
    for (const [at, lifetime] of own.entries()) {
      const { end } = lifetime;
      if (!end?.rows.some(context.isSelected)) continue;
      const reading =
        end.lastWords === undefined
          ? undefined
          : readLine(lastLineOf(context, end), witnessAt(context, end.lastWords), candidates);
      // A program that was stopped, and then could not start, has not been restarted.
      const isStillDown = isClean(end) && at >= lastServed;
      const next = isStillDown ? undefined : own[at + 1];
      const isLeftStopped = at === own.length - 1 && isMissedAfter(context, lifetime.place, end.rows.at(-1)!);
      if (exits.push({ lifetime, end, previous: own[at - 1], next, reading, isLeftStopped }) % 32 === 0) yield;
    }
  }
  return exits;
}

/** Last words are their exit's alone, unless another rule tells more of them than the exit does. */
export function withoutLastWords(signals: readonly Signal[], exits: readonly Exit[]): readonly Signal[] {
  if (exits.length === 0) return signals;
  const all = new Set(exits.flatMap(({ end }) => end.rows));
  const read = new Set(exits.flatMap(({ end, reading }) => (reading ? end.rows : [])));
  return signals
    .map((it) => ({ ...it, rows: rowsWithout(it.rows, it.rule.kind === 'error-burst' ? all : read) }))
    .filter(({ rows }) => rows.length > 0);
}

export function* findExits(context: Context, all: readonly Exit[]): Task<Episode[]> {
  const episodes: ExitEpisode[] = [];
  // The exits of one component for one reason are one topic, on however many hosts.
  for (const [incident, alike] of groupBy(all, (exit) => `${nameOf(exit.lifetime.place)} ${reasonOf(context, exit)}`)) {
    const topic = topicOf(context, alike[0]!, incident);
    for (const exits of groupBy(alike, ({ lifetime }) => lifetime.place.name).values()) {
      const byRow = new Map(exits.map((exit) => [exit.end.rows[0]!, exit]));
      for (const stretch of stretchesOf(context.store, Uint32Array.from(byRow.keys()), EXIT_BREAK)) {
        const whole = episodeOf(
          context,
          topic,
          stretch,
          Array.from(stretch.rows, (row) => byRow.get(row)!),
        );
        // Between exits that make no loop, the program was running.
        const parts =
          stretch.rows.length < LOOP
            ? Array.from(stretch.rows, (row) => topic.partOf!(whole, Uint32Array.of(row)))
            : [whole];
        for (const part of parts)
          episodes.push({
            ...part,
            significance: whole.significance,
            state: part.end < whole.end ? 'recovered' : whole.state,
          });
      }
      yield;
    }
  }
  return episodes;
}

function isClean({ how }: End): boolean {
  return how === 'stopped' || how === 'signalled';
}

function nameOf({ component, name, isWorkload }: Place): string {
  return component || (isWorkload ? name.split('/').at(-1)! : '');
}

function reasonOf({ store, patterns }: Context, { end, reading, previous, next }: Exit): string {
  const { how, lastWords, printed, isOrdered } = end;
  if (reading) return `${reading.rule.name} ${reading.names.subject}`;
  if (lastWords !== undefined) return printed ? maskMessage(printed) : patterns.patternIdAt(lastWords);
  if (!isClean(end)) return end.isReboot ? 'reboot' : how;
  const isAgain = previous && store.time(end.rows[0]!) - store.time(previous.end!.rows[0]!) <= EXIT_BREAK;
  return `${isOrdered ? 'ordered' : 'stopped'} ${next || isAgain ? '' : 'for good'}`;
}

function topicOf(context: Context, { lifetime, end, reading, next }: Exit, key: string): Topic<ExitEpisode> {
  const { store } = context;
  const { how, lastWords, isOrdered } = end;
  const isCrash = end.rows.some((row) => store.traits(row).severity === 'fatal');
  const failure = lastWords === undefined ? 'unit-failed' : isCrash ? 'crash' : 'start-failed';
  const kind = reading?.rule.kind ?? (how === 'failed' ? failure : next ? 'restart' : 'shutdown');
  const isVague = lastWords === undefined || end.isUnannounced || VAGUE.test(lastLineOf(context, end));
  // Trouble gets a program stopped in order only through its liveness probe, and only the apiserver's tests storage.
  const ofStop = !isOrdered && lifetime.place.component === 'apiserver' ? 'stopped' : undefined;
  const ofFailure = reading
    ? `${reading.rule.name} ${nameOf(lifetime.place)}`
    : end.isReboot
      ? 'reboot'
      : `exit ${key}`;
  const topic: Topic<ExitEpisode> = {
    ...(reading?.rule ?? ruleOf({ kind, label: kind.replace('-', ' ') })),
    condition: reading ? reading.rule.condition : isClean(end) ? ofStop : isVague ? 'exit' : 'crash',
    incident: isClean(end) ? 'restart' : ofFailure,
    factsOf: (episodes) => factsOfExits(context, episodes),
    partOf(whole, rows) {
      const exits = whole.exits.filter((exit) => rows.includes(exit.end.rows[0]!));
      return episodeOf(context, topic, stretchesOf(store, rows, Infinity)[0]!, exits);
    },
  };
  return topic;
}

function episodeOf(context: Context, topic: Topic, stretch: Stretch, exits: readonly Exit[]): ExitEpisode {
  const { store, places } = context;
  const [first, last] = [exits[0]!, exits.at(-1)!];
  const { place } = first.lifetime;
  const { how, lastWords } = first.end;
  const back = last.next?.ready[0] ?? last.next?.start;
  // Nothing says that a program that was asked to stop was meant to come back.
  const watched = how === 'failed' ? places.watchedUntil(stretch.end) : stretch.end + LONGEST_SHUTDOWN_LULL;
  const isFailure = !place.isWorkload && !isClean(first.end);
  return {
    ...stretch,
    topic,
    exits,
    selector: topic.kind,
    evidence: Uint32Array.from(exits.flatMap(({ end }) => end.rows.filter(context.isSelected))),
    severity: first.reading?.rule.severity ?? (!isFailure ? 'warning' : topic.kind === 'crash' ? 'fatal' : 'error'),
    significance: significanceOf(context, stretch, exits),
    state: stateOfExits(context, stretch, exits),
    subjects: place.pod ? [place.pod] : [],
    lastWords,
    downtime: {
      start: downSince(context, first),
      end: back === undefined ? watched : store.time(back),
      component: nameOf(place),
      condition: place.isWorkload ? 'pod-failing' : componentNamed(place.component)?.absence,
      isExplained: lastWords !== undefined,
    },
  };
}

/** A process that vanished was away since its last line. */
function downSince({ store, places }: Context, { lifetime, end }: Exit): Micros {
  const [lastLine = end.rows[0]!] = end.how === 'vanished' ? places.walk(lifetime.place, end.rows[0]!, -1) : [];
  return Math.max(store.time(lastLine), store.time(end.rows[0]!) - EXIT_BREAK);
}

function stateOfExits({ places }: Context, { end, usualGap }: Stretch, exits: readonly Exit[]): State {
  const { next } = exits.at(-1)!;
  if (!next) return exits.length > 1 ? 'ongoing' : 'unknown';
  // A run that says more of its start than any that failed has got past their trouble.
  if (next.end || exits.every(({ lifetime }) => next.ready.length > lifetime.ready.length)) return 'recovered';
  const lived = places.watchedUntil(end) - end;
  // A loop is over only once the program has outlived its usual run.
  if (lived < 2 * usualGap) return exits.length >= LOOP ? 'ongoing' : 'unknown';
  return next.ready.length > 0 || lived > 30 * SECOND ? 'recovered' : 'unknown';
}

function significanceOf(context: Context, stretch: Stretch, exits: readonly Exit[]): Significance {
  const { lifetime, end, reading, next, isLeftStopped } = exits.at(-1)!;
  const { place } = lifetime;
  if (isClean(end)) {
    if (place.isWorkload) return 'minor';
    return isLeftStopped || (exits.length > LOOP && !end.isOrdered) ? 'alarm' : 'routine';
  }
  // A workload that exits once is back in seconds. The kubelet keeps only two runs of an add-on that never is.
  if (isApplication(place) || (place.isWorkload && next))
    return exits.length >= LOOP ? 'alarm' : end.how === 'failed' ? 'brief' : 'minor';
  if (end.isReboot) {
    // Only systemd's lines would show an orderly shutdown.
    const hasSystemd = context.places.all.some((it) => it.component === 'systemd' && it.machine === place.machine);
    return hasSystemd ? 'alarm' : 'brief';
  }
  if (end.how === 'vanished') {
    // A log by itself is taken for an apiserver's.
    const { role, announcesStop } =
      componentNamed(place.component || (context.places.all.length === 1 ? 'apiserver' : '')) ?? {};
    // Setting a node up restarts its kubelet and its runtime twice.
    if (exits.length >= (role === 'control-plane' ? 2 : LOOP)) return 'alarm';
    return isCutShort(context, place, end.rows[0]!) ? 'minor' : announcesStop ? 'alarm' : 'brief';
  }
  if (reading) {
    const judged = judge(context, stretch, reading.rule, reading.rule.component);
    // A rule may excuse a few failed starts, but only if the program then came up.
    return judged !== 'minor' ? judged : next && next.end?.how !== 'failed' ? 'routine' : 'alarm';
  }
  return exits.length < LOOP && next && lostRaceToStart(context, stretch, exits.at(-1)!) ? 'routine' : 'alarm';
}

const EARLY_EXIT = 30 * SECOND;

/** A client gives up if it starts before the apiserver does, or before the apiserver has loaded its roles. */
function lostRaceToStart({ store, phases, signals }: Context, stretch: Stretch, { lifetime, end }: Exit): boolean {
  const { start, place } = lifetime;
  const isEarly = start !== undefined && stretch.end - store.time(start) < EARLY_EXIT;
  if (!isEarly && phases.during(stretch, place, MINUTE) !== 'start') return false;
  return signals.some(
    ({ rule, rows }) => (rule.target === 'apiserver' || rule.kind === 'forbidden') && rows.includes(end.lastWords!),
  );
}

/** A host that goes on without its kubelet is no longer a node. An unused runtime may well stay stopped. */
function isMissedAfter({ store, places }: Context, { component, machine }: Place, stop: Row): boolean {
  const isNeeded = component === 'kubelet' || componentNamed(component)?.hosts === true;
  return isNeeded && places.all.some((other) => other.machine === machine && other.end - store.time(stop) > LONG_OVER);
}

/** A tool that gathers logs keeps only the end of each container's. */
function isCutShort({ store }: Context, place: Place, start: Row): boolean {
  const path = store.pathOf(store.traitsId(start));
  return store.allTraits.some(
    ({ format, input }, id) =>
      format === 'banner' && (input === place.name || (path !== undefined && store.pathOf(id) === path)),
  );
}
