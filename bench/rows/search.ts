import { join } from 'node:path';
import { bundle } from '../../scripts/bundle.js';
import { agree, median, medians, type Bench, type Result, type Row } from '../bench';
import { run, warm } from '../programs';
import type { Answer, Request } from '../search-probe';

const WORDS = { 'a rare word': 'webhook', 'a common word': 'leases' };
const EXPRESSIONS = {
  'with rare text in it': String.raw`tcp \S+:\d+`,
  'with common text in it': String.raw`latency="[1-9]\d*\.\d+s"`,
  'with no plain text': String.raw`\d{5}[a-f]{4}`,
};
const [MISSPELT, MEANT] = ['conection refusd', 'connection.*refused|refused.*connection'];
const TOGGLE_EVENTS = 5_000_000;

async function probe(bench: Bench, request: Partial<Request>) {
  const program = join(bench.home, 'search-probe.mjs');
  await bundle(join(import.meta.dirname, '../search-probe.ts'), program);
  const file = warm(bench.corpus.file(bench.sizes.main));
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
      const { ms, output } = run(bench.peers.rg, ['-ci', linePattern, bench.corpus.file(bench.sizes.main)], bench);
      agree(`the lines that match ${query}`, [lines, eventsWithNoLine], [Number(output), 0]);
      return ms;
    };
    const [amount] = await medians(bench.runs, [bench.peers.rg && count]);
    results.push({ measure, value: median(times), unit: 'ms', against: { name: '`rg -ci`', amount }, limit });
  }
  return results;
}

export const wordRow: Row = {
  name: 'word',
  measure(bench) {
    const searches = Object.entries(WORDS).map(([kind, word]) => ({
      measure: `Search for ${kind}`,
      query: word,
      linePattern: word,
    }));
    return againstRipgrep(bench, searches, 1);
  },
};

export const regexRow: Row = {
  name: 'regex',
  measure(bench) {
    const searches = Object.entries(EXPRESSIONS).map(([kind, source]) => ({
      measure: `Regular expression ${kind}`,
      query: `/${source}/`,
      linePattern: source,
    }));
    return againstRipgrep(bench, searches, 2);
  },
};

export const typoRow: Row = {
  name: 'typo',
  async measure(bench) {
    const runs = Math.min(3, bench.runs);
    const questions = [{ query: MISSPELT, linePattern: MEANT, isMisspelt: true }];
    const [{ times, lines }]: Answer[] = await probe(bench, { questions, runs });
    const filter = (): number => {
      const stdin = bench.corpus.file(bench.sizes.main);
      const { ms, output } = run(bench.peers.fzf, ['--filter', MISSPELT], { home: bench.home, stdin });
      // fzf also lists every line that has these letters in this order.
      const meant = new RegExp(MEANT, 'i');
      agree(`the lines that ${MISSPELT} means`, lines, output.split('\n').filter((line) => meant.test(line)).length);
      return ms;
    };
    const [amount] = await medians(runs, [bench.peers.fzf && filter]);
    const against = { name: '`fzf --filter`', amount };
    return [{ measure: 'A misspelt query', value: median(times), unit: 'ms', against, limit: 1 / 30 }];
  },
};

export const toggleRow: Row = {
  name: 'toggle',
  async measure(bench) {
    const toggles = await probe(bench, { toggleAmong: TOGGLE_EVENTS });
    for (const { selected, counted } of toggles) agree("a pane's count and what it selects", selected, counted);
    const value = median(toggles.map(({ ms }) => ms));
    return [{ measure: 'Toggling a pane value, with all counts, 5 million events', value, unit: 'ms', limit: 50 }];
  },
};
