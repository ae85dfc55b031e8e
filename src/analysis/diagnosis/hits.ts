import type { Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import type { Pattern, PatternIndex } from '../patterns/patterns';

/** An event that a rule cares about. */
export interface Hit extends TimeSpan {
  readonly row: Row;
  readonly pattern: Pattern;
  readonly traits: Traits;
}

/** Is asked once for each pattern, and never about single events. */
export type PatternTest = (pattern: Pattern) => boolean;

/** Remembers a test's answers for as long as the patterns live. */
export function remembering(test: PatternTest): PatternTest {
  const answers = new WeakMap<Pattern, boolean>();
  return (pattern) => {
    if (!answers.has(pattern)) answers.set(pattern, test(pattern));
    return answers.get(pattern)!;
  };
}

const PATTERNS_PER_PAUSE = 64;

/** For each test, the events whose pattern passes it, in one pass over rows that the index already covers. */
export function* findHits(
  store: EventStore,
  patterns: PatternIndex,
  rows: Rows,
  tests: readonly PatternTest[],
): Task<Map<PatternTest, Hit[]>> {
  const hits = new Map(tests.map((test): [PatternTest, Hit[]] => [test, []]));
  const listsByPattern: Hit[][][] = [];
  for (const pattern of patterns.all.slice()) {
    const lists = [...hits].filter(([test]) => test(pattern)).map(([, list]) => list);
    if (listsByPattern.push(lists) % PATTERNS_PER_PAUSE === 0) yield;
  }
  for (const run of store.scan(rows)) {
    const numbers = patterns.numbersOf(run.block);
    for (let at = 0; at < run.rows.length; at++) {
      const row = run.rows[at]!;
      const number = numbers[row - run.block.firstRow]!;
      const lists = listsByPattern[number]!;
      if (lists.length === 0) continue;
      const hit = {
        start: store.startTime(row),
        end: store.time(row),
        row,
        pattern: patterns.all[number]!,
        traits: store.traits(row),
      };
      for (const list of lists) list.push(hit);
    }
    yield;
  }
  return hits;
}
