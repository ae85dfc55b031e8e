import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, loadavg, tmpdir, totalmem } from 'node:os';
import { basename, dirname, join } from 'node:path';
import yargs from 'yargs';
import { formatBytes } from '../src/text/numbers';
import { closeSessions } from '../test/support/pty';
import { sample, SHARED_LOGS } from '../test/support/shared';
import { sizeName, type Bench, type Result } from './bench';
import { Corpus } from './corpus';
import { findOnPath, PEERS, run } from './programs';
import { ROWS } from './rows';
import { cellsOf, markdownTable } from './table';

const UNDER_LOAD = join(SHARED_LOGS, 'captured/v1.34-text-v4-load/apiserver.log');

const options = yargs(process.argv.slice(2))
  .scriptName('npm run bench --')
  .options({
    row: { array: true, choices: ROWS.map(({ name }) => name), describe: 'Measure only these' },
    size: { type: 'number', describe: 'Use this many megabytes, and a tenth of it, in place of 20, 200 and 1,000' },
    runs: { type: 'number', default: 5, describe: 'Runs to take a median of' },
    template: { type: 'string', describe: 'The recorded klog file that the corpus repeats' },
    cache: { type: 'string', default: join(tmpdir(), 'kloupe-bench'), describe: 'Where the corpus is kept' },
  })
  .check(({ size = 1, runs }) => (size > 0 && runs >= 1) || '--size and --runs take a positive number')
  .version(false)
  .strict()
  .parseSync();

const template = options.template ?? (existsSync(UNDER_LOAD) ? UNDER_LOAD : sample('incident.log'));
const { size } = options;
const bench: Bench = {
  corpus: new Corpus(template, options.cache),
  sizes: size ? { small: size / 10, main: size, large: size } : { small: 20, main: 200, large: 1000 },
  runs: options.runs,
  peers: Object.fromEntries(PEERS.map((name) => [name, findOnPath(name)])),
  home: mkdtempSync(join(tmpdir(), 'kloupe-bench-home-')),
};

function describeRun(): string {
  const peers = PEERS.map((name) => {
    const path = bench.peers[name];
    const version = path && run(path, [name === 'lnav' ? '-V' : '--version'], bench).output.match(/\S*\d\S*/)?.[0];
    return `${name} ${version ?? 'not installed'}`;
  });
  return [
    `- Machine: ${cpus().length} x ${cpus()[0].model}, ${formatBytes(totalmem())}, ${process.platform}; load ${loadavg()[0].toFixed(1)} at the start`,
    `- Programs: Node ${process.versions.node}, ${peers.join(', ')}`,
    `- Corpus: ${basename(dirname(template))}/${basename(template)} repeated; plain klog at ${sizeName(bench.sizes.main)} unless a row says otherwise`,
  ].join('\n');
}

try {
  const description = describeRun();
  const results: Result[] = [];
  for (const row of ROWS.filter(({ name }) => options.row?.includes(name) ?? true)) {
    const start = performance.now();
    const measured = await row.measure(bench);
    console.error(`${row.name} (${Math.round((performance.now() - start) / 1000)} s)`);
    for (const result of measured) console.error(`  ${cellsOf(result).filter(Boolean).join('; ')}`);
    results.push(...measured);
  }
  console.log(`\n${description}\n\n${markdownTable(results)}`);
} finally {
  await closeSessions();
  rmSync(bench.home, { recursive: true });
}
