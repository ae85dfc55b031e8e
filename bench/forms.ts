// The ways in which one recorded log is written out, so that each form has the same events.

import { toRfc3339 } from '../src/model/time';
import { eventsOf } from '../test/support/parse';

export const FORMS = ['plain', 'cri', 'json'] as const;

export type Form = (typeof FORMS)[number];

/** The first line of an event. */
export const EVENT_STARTS: Record<Form, RegExp> = {
  plain: /^[IWEF]\d{4} /m,
  cri: /^\S+ stderr [FP] [IWEF]\d{4} /m,
  json: /^\{"ts":/m,
};

const CRI_MAX_LINE = 16 * 1024;

/** Only klog's own events, since the peers count no others. */
export function writeAs(form: Form, log: Buffer): string {
  const write = { plain: (event) => event.text, cri: toCri, json: toJson }[form];
  return eventsOf(log)
    .filter(({ text }) => EVENT_STARTS.plain.exec(text)?.index === 0)
    .map((event) => `${write(event)}\n`)
    .join('');
}

/** As a container runtime stores it, with long lines in parts. */
function toCri({ text, time }): string {
  const stamp = toRfc3339(time).replace('Z', '000Z');
  return text
    .split('\n')
    .flatMap((line) => line.match(new RegExp(`[^]{1,${CRI_MAX_LINE}}|^$`, 'g')).map(mark))
    .map((line) => `${stamp} stderr ${line}`)
    .join('\n');
}

function mark(part: string, index: number, parts: string[]): string {
  return `${index === parts.length - 1 ? 'F' : 'P'} ${part}`;
}

/** As `--logging-format=json` prints it. That format has no warnings, and marks an error by leaving out `v`. */
function toJson({ text, time, source, line, severity, message, fields, trace }): string {
  const record = { ts: time / 1000 + 0.0001, caller: `server/${source}:${line}` };
  const level = severity === 'error' || severity === 'fatal' ? {} : { v: 0 };
  if (trace) return JSON.stringify({ ...record, msg: `${text.slice(text.indexOf('] ') + 2)}\n`, ...level });
  const values = [...fields].map(([key, value]) => [key, /^[1-9]\d{0,8}$|^0$/.test(value) ? Number(value) : value]);
  return JSON.stringify({ ...record, msg: message, ...level, ...Object.fromEntries(values) });
}
