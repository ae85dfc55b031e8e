import { decodeUtf8 } from '../../model/byte-string';
import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import type { ParseContext } from '../context';
import type { Subject } from '../kubernetes/request';
import { subjectOfEtcdRequest, SUBJECT_KEYS, subjectOfFields, subjectOfPhrase } from '../kubernetes/subject';
import { fieldsOfObject, parseObject } from '../syntax/json';
import { severityOfLevel } from '../syntax/levels';
import { readPairs } from '../syntax/pairs';
import { stampOfValue } from '../time/stamp';
import { type Format, describeMessage } from './format';

// What JSON and logfmt loggers share: a record is nothing but keys, some of which say when, how serious and what.

const TIME_KEYS = ['ts', 'time', 'timestamp', '@timestamp', 't'];
const LEVEL_KEYS = ['level', 'severity', 'lvl', 'loglevel', 'log.level'];
const MESSAGE_KEYS = ['msg', 'message', '@message'];
const DURATION_KEYS = ['took', 'duration', 'time spent'];
const ETCD_REQUEST_KEYS = ['request', 'request content', 'detail'];
const CALLER = /^(?:.*\/)?([^/]+):(\d{1,9})$/;

/** The keys that can change an event's traits, besides those for time, caller and message. */
export const TELLING_KEYS = [...LEVEL_KEYS, ...DURATION_KEYS, ...ETCD_REQUEST_KEYS, ...SUBJECT_KEYS];

export interface Structured {
  readonly time: string | undefined;
  readonly level: string | undefined;
  readonly caller: string | undefined;
  readonly message: string | undefined;
  /** The other keys. */
  readonly fields: Fields;
}

export function readStructured(fields: Map<string, string>): Structured {
  const take = (keys: readonly string[]): string | undefined => {
    const key = keys.find((candidate) => fields.has(candidate)) ?? '';
    const value = key === '' ? undefined : fields.get(key);
    if (value !== undefined) fields.delete(key);
    return value;
  };
  // A printf message keeps its newline through Kubernetes 1.28.
  const message = take(MESSAGE_KEYS)?.replace(/\n$/, '');
  return { time: take(TIME_KEYS), level: take(LEVEL_KEYS), caller: take(['caller']), message, fields };
}

/** Time, severity and source. */
export function indexHeading(event: ParsedEvent, { time, level, caller }: Structured, { clock }: ParseContext): void {
  event.time = clock.resolve(stampOfValue(time));
  event.severity = severityOfLevel(Number(level) || level) ?? 'info';
  const place = CALLER.exec(caller?.slice(-300) ?? '');
  if (!place) return;
  event.source = decodeUtf8(place[1]!);
  event.line = Number(place[2]);
}

export function indexStructured(event: ParsedEvent, record: Structured, context: ParseContext): void {
  indexHeading(event, record, context);
  event.resource = subjectOf(record)?.resource ?? '';
  event.durationMs = parseDuration(firstOf(record.fields, DURATION_KEYS) ?? '');
}

/** A record with no message key is shown as its `text`. */
export function decodeStructured(record: Structured, text: string): EventDetails {
  return describeMessage(record.message ?? text, record.fields, subjectOf(record));
}

function subjectOf({ message = '', fields }: Structured): Subject | undefined {
  return (
    subjectOfEtcdRequest(firstOf(fields, ETCD_REQUEST_KEYS) ?? '') ??
    subjectOfFields(fields) ??
    subjectOfPhrase(`${message} ${fields.get('err') ?? ''}`)
  );
}

function firstOf(fields: Fields, keys: readonly string[]): string | undefined {
  for (const key of keys) if (fields.has(key)) return fields.get(key);
  return undefined;
}

const TELLING_KEY = /[{,] ?"(?:level|severity|lvl|ts|time|@?timestamp|msg|message)": ?["\d]/;
/** Enough of a line that was cut short to place and rank it. */
const LEADING_PAIR = /[{,] ?"([\w@-]{1,30})": ?(?:"([^"]{0,500})"|([\d.]{1,30})(?=[,}]))/y;

/** One object to a line, with the keys that most loggers use. */
export const json: Format = {
  name: 'json',
  examples: [
    '{"level":"warn","ts":"2026-05-09T16:49:05.636100Z","caller":"wal/wal.go:805","msg":"slow fdatasync","took":"1.2s"}',
    '{"time": 1778345345636, "level": 50, "msg": "payment failed"}',
  ],
  lead: /\{/,
  isFallback: true,
  isDistinctive: true,
  starts: (line) => line.startsWith('{"') && TELLING_KEY.test(line),
  index: (event, context) => indexStructured(event, readJsonRecord(event.text), context),
  decode: (text) => decodeStructured(readJsonRecord(text), text),
};

export function readJsonRecord(text: string): Structured {
  const lineEnd = text.indexOf('\n');
  const object = parseObject(lineEnd < 0 ? text : text.slice(0, lineEnd));
  return readStructured(object ? fieldsOfObject(object) : leadingPairs(text));
}

function leadingPairs(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  LEADING_PAIR.lastIndex = 0;
  for (let pair; (pair = LEADING_PAIR.exec(text)) && !pair[0].endsWith('\\"');)
    fields.set(pair[1]!, pair[2] ?? pair[3]!);
  return fields;
}

const LOGFMT_START = /^(?:(?:time|ts|t)=(?:"[^"]{1,50}"|\S{1,50}) (?:\w{1,20}=\S{1,99} )?)?(?:level|lvl)=\w+ /;

const readLogfmt = (text: string): Structured => readStructured(readPairs(text).fields);

/** logrus, as in k3s, rke2 and containerd, and other `key=value` loggers. */
export const logfmt: Format = {
  name: 'logfmt',
  examples: [
    'time="2026-05-09T16:49:05Z" level=warning msg="Slow SQL (total time: 2.2s)"',
    'level=error ts=2026-05-09T16:49:05.636Z caller=main.go:12 msg="scrape failed"',
  ],
  lead: /[tl]/,
  isFallback: true,
  isDistinctive: true,
  starts: (line) => LOGFMT_START.test(line),
  index: (event, context) => indexStructured(event, readLogfmt(event.text), context),
  decode: (text) => decodeStructured(readLogfmt(text), text),
};
