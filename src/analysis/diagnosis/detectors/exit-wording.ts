// What to say of programs that ended.

import type { Row } from '../../../model/rows';
import { MINUTE, SECOND } from '../../../model/time';
import { listNames, times } from '../../../text/numbers';
import type { Context } from '../context';
import type { Facts } from '../episode';
import type { End, Lifetime } from '../lifetimes';
import type { Place } from '../places';
import type { Reading } from '../reading';
import { fillIn, formatTime, LONGEST_TITLE_QUOTE, programOf, quoteRow, shorten } from '../wording';

export interface Exit {
  readonly lifetime: Lifetime;
  readonly end: End;
  readonly previous?: Lifetime;
  readonly next?: Lifetime;
  /** The rule that knows its last words. */
  readonly reading?: Reading;
  /** Its host needs it, and has long gone on without it. */
  readonly isLeftStopped: boolean;
}

/** So many exits in a row are a loop, however cleanly each ends. */
export const LOOP = 3;

/** The exits are those of one component, for one reason. Each run is those of one process in a row. */
export function factsOfExits(context: Context, runs: readonly { readonly exits: readonly Exit[] }[]): Facts {
  const exits = runs.flatMap((run) => run.exits);
  const { lifetime, end, reading } = exits[0]!;
  const programs = [...new Set(exits.map((exit) => programOf(context, exit.lifetime.place)))];
  const program = listNames(programs, 2) || (end.how === 'failed' ? 'The program' : 'The server');
  // With one exit each, the names say how many there were.
  const often = restartsOf(exits) ?? (exits.length > programs.length ? times(exits.length) : '');
  const factsOf = reading ? ofRule : end.how === 'failed' ? ofFailure : ofRestart;
  return {
    ...factsOf(context, exits, { program, often }, Math.max(...runs.map((run) => run.exits.length))),
    subjects: [...new Set(exits.flatMap((exit) => exit.reading?.names.subject ?? []))],
    component: reading?.rule.component ?? (lifetime.place.isWorkload ? 'workload' : lifetime.place.component),
    count: exits.length,
  };
}

/** A log shows a container's last run or two. If it is in a crash loop, its status has the true count. */
function restartsOf(exits: readonly Exit[]): string | undefined {
  const counts = exits.flatMap(({ lifetime: { place }, next }) =>
    !next?.end && place.status?.fields.get('reason') === 'CrashLoopBackOff'
      ? Number(place.status.fields.get('restarts'))
      : [],
  );
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total <= exits.length) return undefined;
  return counts.length > 1 && new Set(counts).size === 1 ? `${times(counts[0]!)} each` : times(total);
}

function quoteEnd(context: Context, { printed, lastWords }: End, length?: number): string {
  const quote = printed ? shorten(printed, length) : quoteRow(context, lastWords!, length);
  return quote.replace(/^(command failed|Error): /i, '');
}

type Who = Readonly<Record<'program' | 'often', string>>;

function ofRule(context: Context, exits: readonly Exit[], { program, often }: Who): Facts {
  const { end, reading } = exits[0]!;
  const { rule, error, names } = reading!;
  const message = quoteEnd(context, end, LONGEST_TITLE_QUOTE);
  const values = { program, count: String(exits.length), cause: error?.words, check: error?.check, message, ...names };
  const title = fillIn(rule.title, values) + (often && ` (${often})`);
  return {
    values,
    title,
    effect: undefined,
    subject: names.subject,
    details: [`Its last words: ${quoteEnd(context, end)}`],
  };
}

function ofFailure(context: Context, exits: readonly Exit[], who: Who, inARow: number): Facts {
  const { store } = context;
  const { lifetime, end } = exits[0]!;
  const values = { ...who, isLoop: inARow >= LOOP, isOnce: !who.often, status: end.status };
  if (end.lastWords === undefined) return { variant: 'unit-failed', values };
  const [short, whole] = [quoteEnd(context, end, LONGEST_TITLE_QUOTE), quoteEnd(context, end)];
  const signal = /^SIG[A-Z]+/.exec(whole)?.[0];
  const isDump = end.rows.some((row) => store.traits(row).format === 'crash');
  const isFatal = end.rows.some((row) => store.traits(row).severity === 'fatal');
  const lived = lifetime.start === undefined ? NaN : store.time(end.rows[0]!) - store.time(lifetime.start);
  const [ifFatal, otherwise] =
    lifetime.ready.length === 0 && lived < MINUTE
      ? ['crashed at its start', 'failed to start']
      : ['crashed', 'exited with an error'];
  const ofWords = {
    how: end.status === 'start operation timed out' ? 'did not start in time' : isFatal ? ifFatal : otherwise,
    isUnannounced: end.isUnannounced,
    message: signal ? `${signal}, with a goroutine dump` : short,
    whole: whole !== short && whole,
    before: errorBefore(context, lifetime.place, end.lastWords),
    isUntimed: store.traits(end.lastWords).format === 'crash',
  };
  const variant = signal === 'SIGQUIT' ? 'requested-dump' : isDump ? 'stack-dump' : 'crash';
  return { variant, values: { ...values, ...ofWords } };
}

function ofRestart(context: Context, exits: readonly Exit[], who: Who, inARow: number): Facts {
  const { store } = context;
  const { lifetime, end, next } = exits[0]!;
  if (end.how === 'vanished') {
    const before = errorBefore(context, lifetime.place, end.rows[0]!);
    return { variant: end.isReboot ? 'reboot' : 'vanished', values: { ...who, before } };
  }
  const back = exits.length === 1 ? (next?.start ?? next?.ready[0]) : undefined;
  const isLoop = inARow > LOOP && !end.isOrdered;
  const variant = isLoop ? 'restart-loop' : `${end.isOrdered ? 'ordered-' : ''}${next ? 'restart' : 'shutdown'}`;
  const values = {
    ...who,
    away: back !== undefined && formatTime(store.time(back) - store.time(end.rows[0]!)),
    isLeftStopped: exits.at(-1)!.isLeftStopped,
    asked: end.how === 'signalled' ? 'sent SIGTERM' : 'told to stop',
  };
  return { variant, values, ...(lifetime.place.component !== 'apiserver' && { effect: undefined }) };
}

const JUST_BEFORE = 30 * SECOND;

/** What no rule knows can still be the reason, if it comes just before the end. */
function errorBefore(context: Context, place: Place, end: Row): string | undefined {
  const { store, patterns, places } = context;
  for (const row of places.walk(place, end, -1)) {
    if (store.time(end) - store.time(row) > JUST_BEFORE) break;
    if (store.traits(row).severity !== 'error' || patterns.isNoise(row)) continue;
    return patterns.patternIdAt(row) === patterns.patternIdAt(end) ? undefined : quoteRow(context, row);
  }
  return undefined;
}
