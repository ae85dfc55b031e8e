// Accounts for every warning and error: it is evidence of an incident, known routine, or unexplained.

import { includesRow, type Row, type Rows } from '../../model/rows';
import { isAtLeast, SEVERITY_RANK, type Severity } from '../../model/severity';
import type { Task } from '../../model/task';
import { SECOND } from '../../model/time';
import { plural } from '../../text/numbers';
import { componentNamed } from '../knowledge';
import { concatRows, unionOf } from '../row-lists';
import type { Context } from './context';
import type { Episode, State } from './episode';
import { selectorFor } from './evidence';
import { pathsTo } from './graph';
import { stateByRhythm } from './judgement';
import { isApplication, type Place } from './places';
import { witnessAt } from './signals';
import { stretchesOf } from './stretches';
import { topicOf } from './topic';
import type { Member } from './trees';
import { LONGEST_TITLE_QUOTE, programOf, quoteRow } from './wording';

/** Counts of warnings and errors. */
export interface Problems {
  readonly explained: number;
  readonly routine: number;
  readonly unexplained: number;
}

/** The unexplained lines of one pattern in one program. */
export interface Unexplained {
  /** Empty if the log does not show it. */
  readonly program: string;
  readonly severity: Severity;
  readonly count: number;
  /** The first of the lines. */
  readonly quote: string;
  readonly firstRow: Row;
  readonly query: string;
}

export interface Accounts {
  readonly problems: Problems;
  /** The largest few, errors first. */
  readonly unexplained: readonly Unexplained[];
  /** What `is:unexplained` selects. */
  readonly unexplainedRows: Rows;
  /** Some unexplained warning or error of the platform, or a burst of unknown errors, is not known to have stopped. */
  readonly hasOpenProblems: boolean;
}

interface Reported {
  readonly kind: string;
  readonly state: State;
  readonly evidence: Rows;
}

interface Group {
  readonly firstRow: Row;
  readonly program: string;
  readonly rows: Row[];
}

const MOST_LISTED = 5;

/** `routine` are the lines of known messages in a start or a shutdown that were too few to report. */
export function* account(context: Context, incidents: readonly Reported[], routine: Rows): Task<Accounts> {
  const { store, patterns, places } = context;
  const evidence = unionOf(incidents.map((incident) => ({ rows: incident.evidence })));
  const isProblem = store.allTraits.map(({ severity }) => isAtLeast(severity, 'warning'));
  const problems = { explained: 0, routine: 0, unexplained: 0 };
  const groups = new Map<string, Group>();
  const left: Row[] = [];
  let next = 0;
  for (const { block, rows } of store.scan(context.rows)) {
    const numbers = patterns.numbersOf(block);
    for (const row of rows) {
      const id = block.traitsIds[row - block.firstRow]!;
      if (!isProblem[id]) continue;
      while (evidence[next]! < row) next++;
      const number = numbers[row - block.firstRow]!;
      if (evidence[next] === row) problems.explained++;
      else if (patterns.all[number]!.isNoise || includesRow(routine, row)) problems.routine++;
      else {
        problems.unexplained = left.push(row);
        const program = patterns.components[id] || places.byTraits[id]!.name;
        const key = `${number} ${program}`;
        if (!groups.has(key)) groups.set(key, { firstRow: row, program, rows: [] });
        groups.get(key)!.rows.push(row);
      }
    }
    yield;
  }
  const weightOf = ({ firstRow }: Group): number =>
    SEVERITY_RANK[store.traits(firstRow).severity] - (isAside(places.at(firstRow)) ? SEVERITY_RANK.fatal : 0);
  const sorted = [...groups.values()].sort((a, b) => weightOf(b) - weightOf(a) || b.rows.length - a.rows.length);
  // Each program's largest comes before any program's second, so that a noisy one hides no other.
  const seen = new Set<string>();
  const firsts = new Set(sorted.filter(({ program }) => !seen.has(program) && seen.add(program)).slice(0, MOST_LISTED));
  const listed = new Set([...new Set([...firsts, ...sorted])].slice(0, MOST_LISTED));
  const unexplained = sorted.flatMap((group) => (listed.has(group) ? unexplainedOf(context, group) : []));
  const hasOpenProblems =
    incidents.some(({ kind, state }) => kind === 'error-burst' && state !== 'recovered') ||
    sorted.some((group) => weightOf(group) >= SEVERITY_RANK.warning && !isOver(context, group));
  return { problems, unexplained, unexplainedRows: Uint32Array.from(left), hasOpenProblems };
}

/** An application's errors, and those of a tool that tries until it succeeds, say little of the cluster. */
function isAside(place: Place): boolean {
  return isApplication(place) || componentNamed(place.component)?.role === 'tool';
}

/** The last few lines give the rhythm. */
function isOver(context: Context, { rows }: Group): boolean {
  return stateByRhythm(context, stretchesOf(context.store, Uint32Array.from(rows.slice(-100))).at(-1)!) === 'recovered';
}

function unexplainedOf(context: Context, { firstRow, rows }: Group): Unexplained {
  const { store, patterns, places } = context;
  const place = places.at(firstRow);
  return {
    program: witnessAt(context, firstRow).component || place.component || programOf(context, place),
    severity: store.traits(firstRow).severity,
    count: rows.length,
    quote: quoteRow(context, firstRow, LONGEST_TITLE_QUOTE),
    firstRow,
    query: `is:unexplained pattern:${patterns.patternIdAt(firstRow)}`,
  };
}

/** A cause comes at most this long before its effect is logged, and ends within as long of it. */
const NEAR = 30 * SECOND;
const FEWEST_LINES = 3;

/** Unknown errors that start and end with episodes of a known effect, in the same process. */
export function* possibleCauses(context: Context, episodes: readonly Episode[]): Task<Member[]> {
  const { store, places } = context;
  const effects = episodes.filter(
    ({ topic, downtime }) => !downtime && topic.condition !== undefined && pathsTo(topic.condition).length > 0,
  );
  const witnesses = places.of(concatRows(effects));
  const members: Member[] = [];
  for (const unknown of effects.length > 0 ? context.unknown : []) {
    if (!witnesses.includes(unknown.place)) continue;
    const matching = stretchesOf(store, unknown.rows).filter(
      ({ start, end }) =>
        // What was there from the first line of the log did not start with anything, and the log's end ends nothing.
        start - unknown.place.start > SECOND &&
        (unknown.pattern.severity !== 'warning' || unknown.place.end - end > NEAR) &&
        effects.some(
          (it) =>
            start <= it.start &&
            it.start - start < NEAR &&
            Math.abs(end - it.end) < Math.min(NEAR, (it.end - it.start) / 2),
        ),
    );
    if (concatRows(matching).length < Math.max(FEWEST_LINES, unknown.rows.length / 2)) continue;
    const topic = topicOf('unknown', (_, rows) => ({
      values: { message: quoteRow(context, rows[0]!, LONGEST_TITLE_QUOTE), lines: plural(rows.length, 'line') },
      component: unknown.place.component,
    }));
    const selector = selectorFor('unknown', unknown.pattern.id);
    for (const stretch of matching) {
      const episode: Episode = { ...stretch, topic, selector, severity: 'warning', significance: 'minor' };
      members.push({ episode, role: 'possible', because: 'it began and ended with it, in the same process' });
    }
    yield;
  }
  return members;
}
