import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS, Session } from '../../test/support/pty';
import { PROGRAM } from '../../test/support/installed';
import { median, medians, sizeName, type Bench, type Row } from '../bench';
import { warm } from '../programs';
import { ProbedExplorer, showsEvents, timeWhen, untilQuiet } from '../screen';

const SMALL_SCREEN = { columns: 80, rows: 24 };
const LARGE_SCREEN = { columns: 200, rows: 50 };
const STEPS = 200;
const IDLE_MS = 3000;
const [WARM_UP_FRAMES, FRAMES] = [2000, 20_000];

async function timeToEvents({ home }: Bench, program: string, args: string[]): Promise<number> {
  const start = performance.now();
  const session = new Session(program, args, { ...LARGE_SCREEN, env: { HOME: home } });
  const shown = await timeWhen(session, showsEvents);
  await session.close();
  return shown - start;
}

export const firstScreenRow: Row = {
  name: 'first-screen',
  async measure(bench) {
    const { sizes, peers } = bench;
    const files = [sizes.small, sizes.main, sizes.large].map((megabytes) => warm(bench.corpus.file(megabytes)));
    // The build leaves a code cache beside the program, which a copy on a server lacks.
    const loneCopy = join(bench.home, 'kloupe.mjs');
    copyFileSync(PROGRAM, loneCopy);
    const [small, main, large, alone, lnav] = await medians(bench.runs * 2, [
      ...files.map((file) => () => timeToEvents(bench, process.execPath, [PROGRAM, file])),
      () => timeToEvents(bench, process.execPath, [loneCopy, files[1]]),
      peers.lnav && (() => timeToEvents(bench, peers.lnav, [files[1]])),
    ]);
    const measure = 'First screen with events';
    return [
      { measure, value: main, unit: 'ms', against: { name: 'lnav', amount: lnav }, limit: 0.3 },
      {
        measure: `${measure}, a lone copy of kloupe.mjs`,
        value: alone,
        unit: 'ms',
        against: { name: 'lnav', amount: lnav },
        limit: 0.3,
      },
      // Equal times differ by some percent from run to run.
      {
        measure: `${measure}, ${sizeName(sizes.large)}`,
        value: large,
        unit: 'ms',
        against: { name: sizeName(sizes.small), amount: small },
        limit: 1.05,
      },
    ];
  },
};

export const findingsRow: Row = {
  name: 'findings',
  async measure(bench) {
    const file = warm(bench.corpus.file(bench.sizes.main));
    const [loading, finding]: [number[], number[]] = [[], []];
    for (let turn = 0; turn < bench.runs; turn++) {
      const start = performance.now();
      const session = new Session(process.execPath, [PROGRAM, file], { ...SMALL_SCREEN, env: { HOME: bench.home } });
      const isLoaded = (screen: string): boolean => showsEvents(screen) && !screen.split('\n')[0].includes('loading');
      const [loaded, found] = await Promise.all([
        timeWhen(session, isLoaded),
        timeWhen(session, (screen) => isLoaded(screen) && /FINDINGS.*\n (?!Looking)/.test(screen)),
      ]);
      await session.close();
      loading.push(loaded - start);
      finding.push(found - loaded);
    }
    return [
      { measure: 'The explorer has loaded the whole log', value: median(loading), unit: 'ms' },
      { measure: 'From then until the findings are shown', value: median(finding), unit: 'ms', limit: 2000 },
    ];
  },
};

export const memoryRow: Row = {
  name: 'memory',
  async measure(bench) {
    const megabytes = bench.sizes.large;
    const explorer = new ProbedExplorer(bench, warm(bench.corpus.file(megabytes)), LARGE_SCREEN);
    await explorer.untilIdle();
    explorer.press(`/webhook${KEYS.enter}`);
    await explorer.untilIdle();
    const value = (await explorer.report()).peakBytes / 1e6;
    await explorer.close();
    const measure = `Peak memory of the explorer, ${sizeName(megabytes)}`;
    return [{ measure, value, unit: 'MB', against: { name: 'the file', amount: megabytes }, limit: 1.25 }];
  },
};

/** Near the log's end, where the events are those of a server at work and not of its start. */
async function bytesPerStep(session: Session): Promise<number> {
  for (const keys of ['G', KEYS.pageUp.repeat(STEPS / 2)]) {
    session.press(keys);
    await untilQuiet(session, 500);
  }
  const before = session.output.length;
  for (let step = 0; step < STEPS; step++) {
    await pressForFrame(session, KEYS.down);
    await untilQuiet(session, 15);
  }
  return Buffer.byteLength(session.output.slice(before)) / STEPS;
}

export const bytesRow: Row = {
  name: 'bytes',
  async measure(bench) {
    const file = warm(bench.corpus.file(bench.sizes.main));
    const explorer = new ProbedExplorer(bench, file, SMALL_SCREEN);
    await explorer.untilIdle();
    const value = await bytesPerStep(explorer);
    const before = explorer.output.length;
    await sleep(IDLE_MS);
    const idle = Buffer.byteLength(explorer.output.slice(before));
    await explorer.close();

    let amount: number | undefined;
    if (bench.peers.lnav) {
      const lnav = new Session(bench.peers.lnav, [file], { ...SMALL_SCREEN, env: { HOME: bench.home } });
      await lnav.waitFor(showsEvents);
      await untilQuiet(lnav, 500);
      amount = await bytesPerStep(lnav);
      await lnav.close();
    }
    return [
      { measure: 'One step down at 80x24', value, unit: 'bytes', limit: 700 },
      { measure: 'The same, beside lnav', value, unit: 'bytes', against: { name: 'lnav', amount } },
      { measure: `Output in ${IDLE_MS / 1000} s of idling`, value: idle, unit: 'bytes', limit: 0 },
    ];
  },
};

/** False if the key changed nothing on the screen. */
function pressForFrame(session: Session, key: string): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (wasDrawn: boolean): void => {
      listener.dispose();
      clearTimeout(timer);
      resolve(wasDrawn);
    };
    const listener = session.pty.onData(() => finish(true));
    const timer = setTimeout(finish, 200, false);
    session.press(key);
  });
}

async function drawFrames(session: Session, frames: number): Promise<void> {
  for (let drawn = 0, key = 'j'; drawn < frames;) {
    if (await pressForFrame(session, key)) drawn++;
    else key = key === 'j' ? 'k' : 'j';
  }
}

export const heapRow: Row = {
  name: 'heap',
  async measure(bench) {
    const explorer = new ProbedExplorer(bench, bench.corpus.file(bench.sizes.small), SMALL_SCREEN, ['--expose-gc']);
    await explorer.untilIdle();
    await drawFrames(explorer, WARM_UP_FRAMES);
    const before = await explorer.report();
    await drawFrames(explorer, FRAMES);
    const value = ((await explorer.report()).heapBytes - before.heapBytes) / 1e6;
    await explorer.close();
    return [{ measure: 'Heap growth over 20,000 frames', value, unit: 'MB', limit: 2 }];
  },
};
