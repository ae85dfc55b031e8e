// Logs of any size, made by repeating a recording. Each is built when it is first asked for, and kept.

import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { toRfc3339 } from '../src/model/time';
import { eventsOf } from '../test/support/parse';
import { sample, SHARED_LOGS } from '../test/support/shared';
import { replay } from './replay';

const CRI_MAX_LINE = 16 * 1024;

const isKlog = ({ format }): boolean => format === 'klog';
const asText = ({ text }): string => text;
const recording = (path: string): string => join(SHARED_LOGS, 'captured', path);
const UNDER_LOAD = recording('v1.34-text-v4-load/apiserver.log');
const WITH_FAULTS = recording('v1.34-text-v3-faults/apiserver.log');

/** Which events of which recording, and how each is written. lnav counts only klog's own events. */
const KINDS = {
  plain: { path: UNDER_LOAD, takes: isKlog, write: asText },
  cri: { path: UNDER_LOAD, takes: isKlog, write: toCri },
  json: { path: UNDER_LOAD, takes: isKlog, write: toJson },
  audit: { path: recording('v1.29-text-faults/audit.log'), takes: () => true, write: asText },
  faults: { path: WITH_FAULTS, takes: isKlog, write: asText },
  dumps: { path: WITH_FAULTS, takes: (event) => isKlog(event) || event.format === 'crash', write: asText },
  traces: { path: sample('incident.log'), takes: ({ isTrace }) => isTrace, write: asText },
  flattened: { path: sample('incident.log'), takes: isKlog, write: asText, end: ' ' },
};

export type Kind = keyof typeof KINDS;

export interface Log {
  readonly path: string;
  readonly events: number;
}

export class Corpus {
  /** `template` replaces every recording. Without it, the sample stands in for those that are absent. */
  constructor(
    private readonly folder: string,
    private readonly template?: string,
  ) {
    mkdirSync(folder, { recursive: true });
  }

  /** Whole rounds of the recording and a part of one, up to the first event past the size. */
  log(kind: Kind, megabytes: number): Log {
    const source = this.template ?? (existsSync(KINDS[kind].path) ? KINDS[kind].path : sample('incident.log'));
    const hash = createHash('sha256');
    for (const file of [source, import.meta.filename, join(import.meta.dirname, 'replay.ts')])
      hash.update(readFileSync(file));
    const path = join(this.folder, `${kind}-${megabytes}mb-${hash.digest('hex').slice(0, 8)}.log`);
    if (!existsSync(`${path}.events`)) {
      console.error(`Building ${path}`);
      writeFileSync(`${path}.events`, String(build(path, megabytes * 1e6, kind, source)));
    }
    return { path, events: Number(readFileSync(`${path}.events`, 'utf8')) };
  }
}

/** Returns the number of events. */
function build(path: string, size: number, kind: Kind, source: string): number {
  const { takes, write, end = '\n' } = KINDS[kind];
  const events = eventsOf(readFileSync(source)).filter(takes);
  const texts = events.map((event) => (end === ' ' ? write(event).replace(/\s+/g, ' ') : write(event)) + end);
  const lengths = texts.map((text) => Buffer.byteLength(text));
  const periodMs = Math.ceil((events.at(-1).time - events[0].time) / 1e6 + 1) * 1000;
  const file = openSync(path, 'w');
  let [missing, count] = [size, 0];
  for (const round of replay(texts.join(''), periodMs, new Date(events[0].time / 1000).getUTCFullYear())) {
    let length = 0;
    for (let index = 0; index < lengths.length && length < missing; index++, count++) length += lengths[index];
    writeFileSync(file, round.subarray(0, length));
    if ((missing -= length) <= 0) break;
  }
  closeSync(file);
  return count;
}

/** As a container runtime stores it, with long lines in parts. */
function toCri({ text, time }): string {
  const stamp = toRfc3339(time).replace('Z', '000Z');
  const mark = (part, index, parts): string => `${stamp} stderr ${index === parts.length - 1 ? 'F' : 'P'} ${part}`;
  return text
    .split('\n')
    .flatMap((line) => line.match(new RegExp(`[^]{1,${CRI_MAX_LINE}}|^$`, 'g')).map(mark))
    .join('\n');
}

/** As `--logging-format=json` prints it. That format has no warnings, and marks an error by leaving out `v`. */
function toJson({ text, time, source, line, severity, message, fields, trace }): string {
  const record = { ts: time / 1000 + 0.0001, caller: `server/${source}:${line}` };
  const level = severity === 'error' || severity === 'fatal' ? {} : { v: 0 };
  if (trace) return JSON.stringify({ ...record, msg: `${text.slice(text.indexOf('] ') + 2)}\n`, ...level });
  const values = [...fields].map(([key, value]) => [key, /^[1-9]\d{0,8}$|^0$/.test(value) ? Number(value) : value]);
  return JSON.stringify({ ...record, msg: message, ...level, ...Object.fromEntries(values) });
}
