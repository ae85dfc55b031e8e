// Follows a fast, rotating log in the built explorer, and reports events lost, key latency and memory. Linux only.
// npm run soak -- [--seconds 600] [--rate 5000] [--rotate 20]

import { createHash } from 'node:crypto';
import { createReadStream, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { formatBytes, formatCount } from '../src/text/numbers';
import { ctrl, KEYS, launch, type Session } from '../test/support/pty';
import { SoakWriter } from './soak-writer';

const WRITE_MS = 10;
const KEY_MS = 500;
const MEMORY_SAMPLES = 10;
const SETTLE_SECONDS = 5;
const IDLE_SECONDS = 10;
const TICKS_PER_SECOND = 100;

const { values } = parseArgs({
  options: {
    seconds: { type: 'string', default: '600' },
    rate: { type: 'string', default: '5000' },
    rotate: { type: 'string', default: '20' },
  },
});
const [seconds, rate, rotateSeconds] = [values.seconds, values.rate, values.rotate].map(Number);

function residentBytes({ pty }: Session): number {
  return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pty.pid}/status`, 'utf8'))![1]) * 1024;
}

function cpuSeconds({ pty }: Session): number {
  const [user, system] = readFileSync(`/proc/${pty.pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Opens or closes the help. Frames arrive all the time, so only the screen can show that the key has acted. */
function timeKey(session: Session): Promise<number> {
  const showsHelp = (): boolean => session.screen().split('\n', 1)[0].includes('help');
  const before = showsHelp();
  const start = performance.now();
  session.press(before ? 'q' : '?');
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`A key had no effect:\n${session.screen()}`)), 30_000);
    const listener = session.terminal.onWriteParsed(() => {
      if (showsHelp() === before) return;
      listener.dispose();
      clearTimeout(timer);
      resolve(performance.now() - start);
    });
  });
}

async function write(writer: SoakWriter, session: Session): Promise<void> {
  const start = performance.now();
  for (let elapsed = 0, samples = 0; elapsed < seconds; await sleep(WRITE_MS)) {
    elapsed = Math.min(seconds, (performance.now() - start) / 1000);
    writer.writeUpTo(elapsed * rate);
    if (elapsed >= (writer.rotations + 1) * rotateSeconds) writer.rotate();
    if (elapsed < ((samples + 1) * seconds) / MEMORY_SAMPLES) continue;
    samples++;
    const [log, memory] = [writer.bytes, residentBytes(session)].map(formatBytes);
    console.log(`${elapsed.toFixed(0).padStart(4)} s: ${log} written, ${memory} resident`);
  }
}

/** Exports every event, and finds each in the export by its number. */
async function readExport(session: Session, path: string, events: number) {
  session.press(`x${ctrl('u')}${path}${KEYS.enter}`);
  for (let waited = 0; !existsSync(path); waited++, await sleep(1000)) {
    if (waited > 300) throw new Error(`The export never appeared:\n${session.screen()}`);
  }
  const counts = new Uint8Array(events);
  const hash = createHash('sha256');
  for await (const line of createInterface(createReadStream(path))) {
    hash.update(`${line}\n`);
    counts[Number(/\/item-(\d+)/.exec(line)?.[1])]++;
  }
  const count = (isCounted: (times: number) => boolean): number => counts.filter(isCounted).length;
  return { lost: count((times) => times === 0), doubled: count((times) => times > 1), digest: hash.digest('hex') };
}

async function soak(folder: string): Promise<boolean> {
  const writer = new SoakWriter(join(folder, '0.log'));
  writer.writeUpTo(100);
  const session = await launch(['-f', '0.log'], { cwd: folder });
  try {
    await session.waitFor('EVENTS');
    let isWriting = true;
    const writing = write(writer, session).finally(() => (isWriting = false));
    const latencies: number[] = [];
    for (; isWriting || latencies.length % 2 === 1; await sleep(KEY_MS)) latencies.push(await timeKey(session));
    await writing;
    const busy = cpuSeconds(session);
    const digest = await writer.end();

    await sleep(SETTLE_SECONDS * 1000);
    const settled = cpuSeconds(session);
    await sleep(IDLE_SECONDS * 1000);
    const idle = cpuSeconds(session) - settled;
    const isCounted = session.screen().includes(formatCount(writer.events));
    const exported = await readExport(session, join(folder, 'export.txt'), writer.events);

    latencies.sort((a, b) => a - b);
    const rank = (share: number): string => `${latencies[Math.ceil(latencies.length * share) - 1].toFixed(1)} ms`;
    console.log(`Written  ${formatCount(writer.events)} events, ${writer.rotations} rotations`);
    console.log(
      `Events   ${exported.lost} lost, ${exported.doubled} doubled; the screen's count ${isCounted ? 'agrees' : 'DIFFERS'}`,
    );
    console.log(`Export   ${exported.digest === digest ? 'is' : 'IS NOT'} what was written, byte for byte`);
    console.log(`Keys     ${latencies.length}: median ${rank(0.5)}, p99 ${rank(0.99)}, worst ${rank(1)}`);
    console.log(
      `CPU      ${((busy / seconds) * 100).toFixed(1)}% of a core, and ${((idle / IDLE_SECONDS) * 100).toFixed(1)}% when idle`,
    );
    return isCounted && exported.digest === digest;
  } finally {
    await session.close();
  }
}

const folder = mkdtempSync(join(tmpdir(), 'kloupe-soak-'));
try {
  process.exitCode = (await soak(folder)) ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true });
}
