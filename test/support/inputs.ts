import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { onTestFinished, vi } from 'vitest';
import { openLog } from '../../src/workspace/load';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'kloupe-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Line `n` is logged `n` milliseconds after noon on 9 May. */
export function klogLine(n) {
  const clock = new Date(Date.UTC(2000, 0, 1, 12) + n).toISOString().slice(11, 23);
  return `I0509 ${clock}000       1 server.go:10] event ${n}\n`;
}

export function klog(first, end, step = 1) {
  let text = '';
  for (let n = first; n < end; n += step) text += klogLine(n);
  return text;
}

export function rawOf(store) {
  let text = '';
  for (let row = store.firstRow; row < store.endRow; row++) text += `${store.raw(row)}\n`;
  return text;
}

export async function loaded(options) {
  const load = await openLog(options);
  onTestFinished(() => load.close());
  await load.finished;
  return load;
}

export function until(load, isMet) {
  return new Promise((resolve, reject) => {
    const check = () => (load.error ? reject(load.error) : isMet() && resolve(undefined));
    load.subscribe(check);
    check();
  });
}

/** Writes `{ 'sub/a.log': content }` into a new folder. */
export function folderOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function fileOf(content, name = 'apiserver.log') {
  return join(folderOf({ [name]: content }), name);
}

/** A load that is caught up and waiting for more. */
export async function waiting(options) {
  const load = await openLog(options);
  onTestFinished(() => load.close());
  await until(load, () => load.state === 'waiting');
  return load;
}

/** Without the notice that any log with no year gets. */
export function noticesOf(load) {
  return load.notices.filter(({ label }) => !/^year \d+ assumed$/.test(label));
}

export function labelsOf(load) {
  return noticesOf(load).map(({ label }) => label);
}

/** Line `n` as the kubelet stores it, or with `kubectl logs --timestamps` if `envelope` is empty. */
export function stamped(first, end, step = 1, envelope = 'stderr F ') {
  let text = '';
  for (let n = first; n < end; n += step) {
    text += `${new Date(Date.UTC(2026, 4, 9, 12) + n).toISOString().replace('Z', '000000Z')} ${envelope}${klogLine(n)}`;
  }
  return text;
}

/** The numbers of the `klogLine`s that each input gave, in order. */
export function eventsByInput({ store }) {
  const events = {};
  for (let row = store.firstRow; row < store.endRow; row++) {
    (events[store.traits(row).input] ??= []).push(Number(/event (\d+)/.exec(store.raw(row))?.[1]));
  }
  return events;
}

export const range = (first, end) => Array.from({ length: end - first }, (_, index) => first + index);

export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** A folder of shell scripts, to stand for programs. */
export function programsOf(scripts) {
  const folder = scratchFolder();
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  return folder;
}

export function pipeOf(bytes, chunkBytes = bytes.length) {
  const chunks = [];
  for (let start = 0; start < bytes.length; start += chunkBytes) chunks.push(bytes.subarray(start, start + chunkBytes));
  return Readable.from(chunks);
}
