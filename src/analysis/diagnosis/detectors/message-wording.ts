// What to say of the lines that a rule has read.

import type { Row, Rows } from '../../../model/rows';
import { isAtLeast } from '../../../model/severity';
import { formatCount, listCounts, listNames, plural, times } from '../../../text/numbers';
import { groupBy, tallyOf } from '../../collections';
import type { Rule } from '../../knowledge/schema';
import { messageWithCause } from '../../patterns/template';
import { concatRows } from '../../row-lists';
import type { Context } from '../context';
import type { Facts } from '../episode';
import { lineOf } from '../line';
import { isElsewhere, namesOfPod, podOf } from '../places';
import { candidatesOf, quotesMessage, readLine } from '../reading';
import { witnessAt, type Signal } from '../signals';
import { fillIn, LONGEST_TITLE_QUOTE, programsOf, quoteRow, reasonIn } from '../wording';

export function namesAt(context: Context, rule: Rule, row: number): Readonly<Record<string, string | undefined>> {
  return readLine(lineOf(context.store.event(row)), witnessAt(context, row), candidatesOf(rule))?.names ?? {};
}

export function linesBy(
  signals: readonly Signal[],
  nameOf: (signal: Signal) => string | undefined,
): [string, number][] {
  return tallyOf(signals, nameOf, ({ rows }) => rows.length);
}

/** One request can leave an audit event, an access line and a line in its client's log. Only one of them is counted. */
function requestsIn(signals: readonly Signal[]): Signal[] {
  const record = ['audit', 'access', 'message'].find((it) => signals.some((signal) => signal.record === it));
  return signals.filter((signal) => signal.record === record);
}

const MOST_OTHER_CAUSES = 3;

export function factsOfSignals(
  context: Context,
  episodes: readonly { readonly signals: readonly Signal[] }[],
  others: readonly string[],
): Facts {
  const all = episodes.flatMap(({ signals }) => signals);
  const { rule } = all[0]!;
  const signals = rule.title.includes('{requests}') ? requestsIn(all) : all;
  const rows = concatRows(signals);
  // Subjects that fail for different reasons get different sentences.
  const causeOf = (signal: Signal): string =>
    [rule.title.includes('{cause}') && signal.error?.words, signal.why, ownErrorOf(context, signal)]
      .filter(Boolean)
      .join();
  const named = [...groupBy(signals, ({ subject }) => subject)].filter(([subject]) => subject !== '');
  const [main = [], ...rest] = [...groupBy(named, ([, own]) => linesBy(own, causeOf)[0]?.[0] ?? '').values()]
    .map((group) => group.flatMap(([, own]) => own))
    .sort((a, b) => concatRows(b).length - concatRows(a).length || (a[0]!.subject < b[0]!.subject ? -1 : 1));
  const unnamed = signals.filter(({ subject }) => subject === '');
  const { row, ...facts } = factsFor(context, [...main, ...unnamed], others);
  const subjects = quotesMessage(rule) ? [] : linesBy(signals, ({ subject }) => context.memberName(subject));
  const errors = linesBy(signals, ({ error }) => error?.words);
  const clients = linesBy(signals, ({ client, subject }) => (client === subject ? '' : client));
  const namelessLines = concatRows(signals.filter(({ hasLostNames }) => hasLostNames)).length;
  const programs = listNames(programsOf(context, rows));
  const where = programs === 'audit' ? ' in the audit log' : programs && ` by ${programs}`;
  const names = (subjects.length > 0 ? subjects : rule.component === 'client' ? clients : []).map(([name]) => name);
  return {
    ...facts,
    details: [
      ...rest
        .slice(0, MOST_OTHER_CAUSES)
        .map((own) => `Also: ${fillIn(rule.title, factsFor(context, own, others).values!)}.`),
      subjects.length > 1 && `Lines for each: ${listCounts(subjects, 8)}.`,
      namelessLines > 0 && `Others, too many to name, have ${plural(namelessLines, 'line')}.`,
      errors.length > 1 && `Errors: ${listCounts(errors)}.`,
      clients.length > 0 && `Clients: ${listCounts(clients)}.`,
      `Logged ${times(rows.length)}${where}: ${quoteRow(context, row)}`,
    ],
    component: rule.component ?? (context.patterns.componentAt(row) || context.places.at(row).component),
    subjects: names.length > 0 ? names : others,
    count: rows.length,
  };
}

const LAST_LINES = 10;

/** The kubelet does not say why a pod crashes. The pod's own log, if it is there, does so in its last lines. */
function ownErrorOf(context: Context, { rule, subject, rows, place: kubelet }: Signal): string | undefined {
  const { store, places } = context;
  if (!rule.title.includes('{own}') || !places.all.some(podOf)) return undefined;
  const { container } = namesAt(context, rule, rows.at(-1)!);
  const names = [...namesOfPod(subject), `*/${container}`];
  const place = places.all.find(
    (it) => names.includes(podOf(it)!) && (it.container ?? container) === container && !isElsewhere(it, kubelet),
  );
  let count = 0;
  for (const row of place ? places.walk(place, store.endRow, -1) : []) {
    if (store.time(row) > store.time(rows.at(-1)!)) continue;
    if (++count > LAST_LINES) break;
    const { severity, message } = store.event(row);
    if (isAtLeast(severity, 'error') || /\b(error|fatal|panic)\b|\wException\b|\wError:/i.test(message))
      return quoteRow(context, row, LONGEST_TITLE_QUOTE);
  }
  return undefined;
}

/** A title names one subject, and not two, if they are longer than this together. */
const LONGEST_PAIR = 100;

const MOST_SUBJECTS_READ = 20;

/** The largest signal of the commonest kind of error. */
function typicalOf(signals: readonly Signal[]): Signal {
  const kindOf = ({ error, why }: Signal): string => [error?.name, why].filter(Boolean).join();
  const [kind] = linesBy(signals, kindOf)[0] ?? [''];
  return signals.filter((it) => kindOf(it) === kind).reduce((a, b) => (b.rows.length > a.rows.length ? b : a));
}

/** Each subject's captures, side by side where they differ: one pod's image must not be claimed for all. */
function capturesOf(context: Context, typical: readonly Signal[]): Record<string, string> {
  const all = typical.flatMap(({ rule, rows }) => {
    const latest = namesAt(context, rule, rows.at(-1)!);
    // The first line tells what went wrong, but a figure such as a clock's drift can have grown since.
    return Object.entries({ ...latest, ...namesAt(context, rule, rows[0]!) }).map(
      ([name, value]) => [name, /^[\d.]+[a-z]*$/.test(value ?? '') ? (latest[name] ?? value) : value] as const,
    );
  });
  return Object.fromEntries(
    [...groupBy(all, ([name]) => name)].map(([name, own]) => {
      const values = [...new Set(own.flatMap(([, value]) => value ?? []))];
      if (values.length < 2) return [name, values[0]!];
      return [name, listNames([values[0]!, values.length > 2 ? 'others' : values[1]!])];
    }),
  );
}

function factsFor(context: Context, signals: readonly Signal[], others: readonly string[]): Facts & { row: Row } {
  const ranked = linesBy(signals, ({ subject }) => subject).map(([subject]) => subject);
  const typical = (ranked.length > 0 ? ranked.slice(0, MOST_SUBJECTS_READ) : ['']).map((subject) =>
    typicalOf(signals.filter((it) => it.subject === subject)),
  );
  const { rows: own, error } = typical[0]!;
  const rows: Rows = concatRows(signals);
  const subjects = ranked.map((subject) => {
    const name = context.memberName(subject);
    // An address is what one checks, so it stays beside the name.
    return name !== subject && subject.includes(':') ? `${subject} (${name})` : name;
  });
  const values: Record<string, string | undefined> = {
    host: listNames([...new Set(signals.flatMap(({ place }) => place.host ?? []))].sort(), 2) || undefined,
    program: listNames(programsOf(context, rows), 2) || 'the program',
    count: formatCount(rows.length),
    requests: plural(rows.length, 'request'),
    others: listNames(others, 3) || undefined,
    cause: error?.words,
    check: error?.check,
    message: quoteRow(context, own[0]!, LONGEST_TITLE_QUOTE),
    innermost: reasonIn(messageWithCause(context.store.event(own[0]!))),
    own: ownErrorOf(context, typical[0]!),
    ...capturesOf(context, typical),
    subject: signals.some(({ hasLostNames }) => hasLostNames)
      ? listNames([...subjects.slice(0, 1), 'many others'])
      : listNames(subjects, subjects.slice(0, 2).join().length > LONGEST_PAIR ? 1 : 2) || undefined,
  };
  return { values, subject: ranked[0], row: own[0]! };
}
