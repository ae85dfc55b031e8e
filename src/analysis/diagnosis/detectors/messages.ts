// Turns what the catalogue's rules sighted into episodes, and fills in their titles.

import type { Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { formatCount } from '../../../text/numbers';
import { groupBy, tallyOf } from '../../collections';
import { isAudit } from '../../patterns/template';
import { spanOf, splitAtGaps } from '../../spans';
import { effectsOfAbsence } from '../catalogue/mechanisms';
import { capturesIn, type MessageRule } from '../catalogue/rule';
import { judge, type Context } from '../context';
import {
  concatRows,
  sampleOf,
  STANDINGS,
  startTimeOf,
  stretchesOf,
  type Description,
  type Episode,
  type Standing,
  type Topic,
} from '../episode';
import { evidenceOfLines } from '../evidence';
import { clientOf, lineOf } from '../rule-input';
import { inTimeOrder, type Sighting } from '../lines';
import { listCounts, listNames, networkCause, programsOf, quoteRow, SAMPLE, times, typicalRow } from '../wording';
import { downUntil, EXIT_BREAK } from './exits';

interface MessageEpisode extends Episode {
  /** Which of its lines name each subject. */
  readonly subjects: readonly (readonly [string, Rows])[];
}

/** Retries back off, so trouble that must last to count can be quiet for a while. */
const LONGEST_BACK_OFF = 45;

/** A title names one subject, and not two, if they are longer than this together. */
const LONGEST_PAIR = 100;

export function* findMessages(context: Context, sightings: readonly Sighting[]): Task<Episode[]> {
  const found: Episode[] = [];
  for (const rule of new Set(sightings.map((sighting) => sighting.rule))) {
    const own = sightings.filter((sighting) => sighting.rule === rule);
    const topic = topicOf(context, rule, own[0]!.rows);
    const shortestBreak = rule.onExit
      ? EXIT_BREAK
      : Math.max(8, Math.min((rule.lasts ?? 0) / 5, LONGEST_BACK_OFF)) * SECOND;
    const episodes: MessageEpisode[] = [];
    for (const { rows, subject, isBystander } of own) {
      const stretches = stretchesOf(context.store, rows, shortestBreak);
      const recurs = !isBystander && stretches.length >= (rule.recurs ?? Infinity);
      for (const stretch of stretches) {
        // A workload that exits once is back in seconds.
        const thresholds = rule.onExit && isBystander ? { minimum: 3 } : recurs ? { ...rule, minimum: 1 } : rule;
        const standing = judge(context, stretch, thresholds, isBystander && !rule.onExit);
        const subjects = [[subject, stretch.rows] as const];
        episodes.push({ ...stretch, topic, severity: rule.severity, standing, subjects });
      }
      yield;
    }
    for (const episode of yield* joinOverlapping(context, episodes)) {
      found.push(rule.onExit ? { ...episode, activeUntil: downUntil(context, episode.rows.at(-1)!) } : episode);
    }
  }
  return found;
}

const NEAR = 20 * SECOND;

/** Several subjects in trouble at one time are one episode. A subject with too few lines stays apart from the rest. */
function* joinOverlapping(context: Context, episodes: readonly MessageEpisode[]): Task<MessageEpisode[]> {
  const joined: MessageEpisode[] = [];
  const isNamed = ({ subjects }: MessageEpisode): boolean => subjects[0]![0] !== '';
  const [named, unnamed] = [episodes.filter(isNamed), episodes.filter((episode) => !isNamed(episode))];
  // Lines that name nobody are about whoever the others name, and both count as much as the stronger.
  const classOf = (episode: MessageEpisode): Standing => {
    const others = (isNamed(episode) ? unnamed : named).filter(
      ({ start, end }) => start <= episode.end + NEAR && end >= episode.start - NEAR,
    );
    return STANDINGS.find((standing) => [episode, ...others].some((one) => one.standing === standing))!;
  };
  for (const [standing, alike] of groupBy(episodes, classOf)) {
    for (const parts of splitAtGaps(
      alike.sort((a, b) => a.start - b.start),
      SECOND,
    )) {
      joined.push({
        ...parts[0]!,
        ...spanOf(parts),
        standing: standing as Standing,
        rows: parts.length > 1 ? yield* inTimeOrder(context.store, concatRows(parts)) : parts[0]!.rows,
        usualGap: Math.max(...parts.map(({ usualGap }) => usualGap)),
        subjects: parts.flatMap(({ subjects }) => subjects),
      });
    }
  }
  return joined;
}

function topicOf(context: Context, rule: MessageRule, someRows: Rows): Topic<MessageEpisode> {
  const dead = rule.onExit && context.lifecycle.serverAt(someRows[0]!)?.component;
  const isStart = rule.kind !== 'leader-election';
  return {
    ...rule,
    causes: rule.onExit
      ? ['unit-failed', ...(dead && (isStart || dead === 'k3s') ? effectsOfAbsence(dead) : [])]
      : rule.causes,
    implies: rule.onExit ? ['restarted'] : rule.implies,
    describe: (episodes, others = []) => describe(context, rule, episodes, others),
    partOf: (episode, rows) => partOf(context, rule, episode, rows),
  };
}

function partOf(context: Context, rule: MessageRule, whole: MessageEpisode, rows: Rows): MessageEpisode {
  const { store, lifecycle } = context;
  const part = { ...whole, rows, start: startTimeOf(store, rows[0]!), end: store.time(rows.at(-1)!) };
  const standings = [whole.standing, judge(context, part, rule)];
  return {
    ...part,
    standing: STANDINGS.findLast((standing) => standings.includes(standing))!,
    subjects: whole.subjects
      .map(([name, own]) => [name, lifecycle.between(own, part.start, part.end)] as const)
      .filter(([, own]) => own.length > 0),
    activeUntil: rule.onExit && downUntil(context, rows.at(-1)!),
  };
}

function describe(
  context: Context,
  rule: MessageRule,
  episodes: readonly MessageEpisode[],
  others: readonly string[],
): Description {
  const { store, patterns } = context;
  const rows = concatRows(episodes);
  const subjects = tallyOf(
    episodes.flatMap((episode) => episode.subjects),
    ([name]) => name,
    ([, own]) => own.length,
  );
  const subjectNames = subjects.map(([name]) => name);
  const events = sampleOf(rows, episodes.length > 1 ? SAMPLE : SAMPLE / 4).map((row) => store.event(row));
  const lines = events.map(lineOf);
  const captures = lines.map((line) => capturesIn(rule, line) ?? {});
  // A detail such as an image must be that of the subject which is named first.
  const ofFirst = captures.filter(({ subject }) => subject === subjectNames[0]);
  const commonest = (among: typeof captures, name: string): string | undefined =>
    tallyOf(among, (it) => it[name])[0]?.[0];
  const programs = programsOf(context, rows);
  const known: Record<string, string | undefined> = {
    subject: listNames(subjectNames, subjectNames.slice(0, 2).join().length > LONGEST_PAIR ? 1 : 2) || undefined,
    program: listNames(programs, 2) || 'the program',
    count: formatCount(rows.length),
    others: listNames(others, 3) || undefined,
    cause: tallyOf(lines, networkCause)[0]?.[0],
  };
  const valueOf = (name: string): string | undefined =>
    name in known ? known[name] : (commonest(ofFirst, name) ?? commonest(captures, name));
  const fill = (text: string): string => fillIn(text, valueOf);
  const isRequest = (row: number): boolean => store.traits(row).isRequest || isAudit(store.traits(row));
  const requests = sampleOf(rows.filter(isRequest), events.length);
  const clients = tallyOf(requests, (row) => clientOf(store.event(row))).map(([name]) => name);
  const unnamed = clients.filter((client) => !subjectNames.includes(client));
  const repeats = rule.onExit && rows.length > programs.length && rows.length > 1 ? ` (${times(rows.length)})` : '';
  return {
    title: fill(rule.title).replace(/^the /, 'The ') + repeats,
    effect: rule.effect && fill(rule.effect),
    details: [
      subjects.length > 1 && `Lines for each: ${listCounts(subjects, 8)}.`,
      unnamed.length > 0 && `Clients: ${listNames(clients)}.`,
      `Logged ${times(rows.length)}${programs.length > 0 ? ` ${programs.join() === 'audit' ? 'in the audit log' : `by ${listNames(programs)}`}` : ''}: ${quoteRow(context, typicalRow(context, rows))}`,
    ],
    advice: fillIn(rule.advice, (name) => (name === 'subject' ? subjectNames[0] : valueOf(name))),
    component: rule.component ?? patterns.componentAt(rows[0]!),
    subjects: subjects.length > 0 ? subjectNames : rule.component === 'client' ? clients : others,
    count: rows.length,
    evidence: () => evidenceOfLines(context, rows, subjectNames),
  };
}

/** A part in brackets goes if a name in it is unknown. */
function fillIn(text: string, valueOf: (name: string) => string | undefined): string {
  const names = /\{(\w+)\}/g;
  return text
    .replace(/\[([^[\]]*\{\w+\}[^[\]]*)\]/g, (_, part: string) =>
      [...part.matchAll(names)].every(([, name]) => valueOf(name!)) ? part : '',
    )
    .replace(names, (_, name: string) => valueOf(name) ?? 'one that the log does not name')
    .replace(/(\d\.\d\d)\d+s\b/, '$1s')
    .replace(/(?<![\d,])1 times\b/, 'once')
    .replace(/(?<![\d,])1 (request|error|line)s\b/, '1 $1');
}
