// Loads a log and times queries on it. It is bundled as the program is, and runs in a process of its own.

import { runToEnd } from '../src/model/task';
import { Searcher } from '../src/query/searcher';
import type { EventStore } from '../src/store/event-store';
import { openLog } from '../src/workspace/load';

interface Question {
  readonly query: string;
  /** The lines of the answer that match this expression are counted, since the peers count lines. */
  readonly linePattern: string;
  readonly isMisspelt?: boolean;
}

export interface Answer {
  readonly times: number[];
  readonly lines: number;
  readonly eventsWithNoLine: number;
}

export interface Request {
  readonly file: string;
  readonly runs: number;
  readonly questions: readonly Question[];
}

function timed<Value>(work: () => Value): [ms: number, value: Value] {
  const start = performance.now();
  const value = work();
  return [performance.now() - start, value];
}

function ask(store: EventStore, { query, linePattern, isMisspelt }: Question, runs: number): Answer {
  const outcomes = Array.from({ length: runs }, () => {
    // A new searcher remembers nothing of the run before.
    const searcher = new Searcher(store, { autoFuzzy: true });
    if (isMisspelt) runToEnd(searcher.buildVocabulary());
    return timed(() => runToEnd(searcher.select(query)).rows);
  });
  const pattern = new RegExp(linePattern, 'i');
  const linesOf = (row: number): number =>
    store
      .text(row)
      .split('\n')
      .filter((line) => pattern.test(line)).length;
  const lines = Array.from(outcomes[0][1], linesOf);
  return {
    times: outcomes.map(([ms]) => ms),
    lines: lines.reduce((sum, count) => sum + count, 0),
    eventsWithNoLine: lines.filter((count) => count === 0).length,
  };
}

const { file, runs, questions }: Request = JSON.parse(process.argv[2]);
const load = await openLog({ inputs: [file] });
await load.finished;
console.log(JSON.stringify(questions.map((each) => ask(load.store, each, runs))));
