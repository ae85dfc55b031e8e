import { join } from 'node:path';
import { bundle } from '../../scripts/bundle.js';
import { agree, median, medians, run, type Bench, type Result, type Row } from '../bench';
import type { Answer, Request } from '../search-probe';

const WORDS = { 'a rare word': 'webhook', 'a common word': 'leases' };
const EXPRESSIONS = {
  'with rare text in it': String.raw`tcp \S+:\d+`,
  'with common text in it': String.raw`latency="[1-9]\d*\.\d+s"`,
  'with no plain text': String.raw`\d{5}[a-f]{4}`,
};
const [MISSPELT, MEANT] = ['conection refusd', 'connection.*refused|refused.*connection'];
/** Each with what the events that it finds must have in their text. */
const FIELD_QUERIES = [
  ['agent:kubelet', 'kubelet'],
  ['name:web', 'web'],
  ['namespace:kube-system', 'kube-system'],
];

async function probe(bench: Bench, request: Partial<Request>) {
  const program = join(bench.home, 'search-probe.mjs');
  await bundle(join(import.meta.dirname, '../search-probe.ts'), program);
  const file = bench.log('plain', 200).path;
  return JSON.parse(
    run(process.execPath, [program, JSON.stringify({ file, runs: bench.runs, ...request })], bench).output,
  );
}

async function againstRipgrep(
  bench: Bench,
  searches: readonly { measure: string; query: string; linePattern: string }[],
  limit: number,
): Promise<Result[]> {
  const answers: Answer[] = await probe(bench, { questions: searches });
  const results: Result[] = [];
  for (const [index, { measure, query, linePattern }] of searches.entries()) {
    const { times, lines, eventsWithNoLine } = answers[index];
    const count = (): number => {
      const { ms, output } = run('rg', ['-ci', linePattern, bench.log('plain', 200).path], bench);
      agree(`the lines that match ${query}`, [lines, eventsWithNoLine], [Number(output), 0]);
      return ms;
    };
    const [amount] = await medians(bench.runs, [bench.peers.rg && count]);
    results.push({ measure, value: median(times), unit: 'ms', against: ['`rg -ci`', amount], limit });
  }
  return results;
}

export const word: Row = (bench) => {
  const searches = Object.entries(WORDS).map(([kind, word]) => ({
    measure: `Search for ${kind}`,
    query: word,
    linePattern: word,
  }));
  return againstRipgrep(bench, searches, 1);
};

export const regex: Row = (bench) => {
  const searches = Object.entries(EXPRESSIONS).map(([kind, source]) => ({
    measure: `Regular expression ${kind}`,
    query: `/${source}/`,
    linePattern: source,
  }));
  return againstRipgrep(bench, searches, 2);
};

export const typo: Row = async (bench) => {
  const runs = Math.min(3, bench.runs);
  const questions = [{ query: MISSPELT, linePattern: MEANT, isMisspelt: true }];
  const [{ times, lines }]: Answer[] = await probe(bench, { questions, runs });
  const filter = (): number => {
    const stdin = bench.log('plain', 200).path;
    const { ms, output } = run('fzf', ['--filter', MISSPELT], { home: bench.home, stdin });
    // fzf also lists every line that has these letters in this order.
    const meant = new RegExp(MEANT, 'i');
    agree(`the lines that ${MISSPELT} means`, lines, output.split('\n').filter((line) => meant.test(line)).length);
    return ms;
  };
  const [amount] = await medians(runs, [bench.peers.fzf && filter]);
  const against = ['`fzf --filter`', amount];
  return [{ measure: 'A misspelt query', value: median(times), unit: 'ms', against, limit: 1 / 30 }];
};

export const field: Row = async (bench) => {
  const results: Result[] = [];
  for (const [query, linePattern] of FIELD_QUERIES) {
    // The first search for a field can leave an index behind, so each has a process to itself.
    const ask = async (): Promise<number> => {
      const [{ times, lines, eventsWithNoLine }]: Answer[] = await probe(bench, {
        questions: [{ query, linePattern }],
        runs: 1,
      });
      agree(`the events that ${query} finds`, [lines > 0, eventsWithNoLine], [true, 0]);
      return times[0];
    };
    const [value] = await medians(Math.min(3, bench.runs), [ask]);
    results.push({ measure: `\`${query}\` in an open 200 MB`, value, unit: 'ms', limit: 200 });
  }
  return results;
};
