import { decodeUtf8 } from '../../model/byte-string';
import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import type { ParseContext } from '../context';
import { firstOf } from '../kubernetes/parties';
import type { Subject } from '../kubernetes/request';
import { subjectOfEtcdRequest, subjectOfFields, subjectOfPhrase } from '../kubernetes/subject';
import { fieldsOfObject, parseObject } from '../syntax/json';
import { severityOfLevel } from '../syntax/levels';
import { readPairs } from '../syntax/pairs';
import { DATE_TIME, stampOfValue } from '../time/stamp';
import { type Format, describeMessage } from './format';

// What JSON and logfmt loggers share: a record is nothing but keys, some of which say when, how serious and what.

const TIME_KEYS = ['ts', 'time', 'timestamp', '@timestamp', 't'];
export const LEVEL_KEYS = ['level', 'severity', 'lvl', 'loglevel', 'log.level'];
const MESSAGE_KEYS = ['msg', 'message', '@message'];
export const DURATION_KEYS = ['took', 'duration', 'time spent'];
export const ETCD_REQUEST_KEYS = ['request', 'request content', 'detail'];
const CALLER = /^(?:.*\/)?([^/]+):(\d{1,9})$/;

interface Structured {
  readonly time: string | undefined;
  readonly level: string | undefined;
  readonly caller: string | undefined;
  readonly message: string | undefined;
  /** The other keys. */
  readonly fields: Fields;
}

function readStructured(fields: Map<string, string>): Structured {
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
  event.severity = severityOfLevel(Number(level) || level) ?? event.severity;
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

/** Captures time, level, logger and caller. A paste turns the tabs into spaces, and only the caller then marks it. */
const CONSOLE_HEADER = new RegExp(
  `^(${DATE_TIME}|\\d\\.\\d+e\\+09)[\\t ]+(debug|info|warn|error|d?panic|fatal)` +
    `(?:(?:[\\t ]+([\\w.-]{1,99}))?[\\t ]+(\\S{1,300}\\.go:\\d{1,9})[\\t ]+|\\t(?:([\\w.-]{1,99})\\t(?!\\{))?)`,
  'i',
);
const CONSOLE_KEYS = /[\t ]+(?=\{".*\}\s*$)/;

function readConsole(text: string): Structured {
  const [header = '', time = '', level, logger, caller, loneLogger] = CONSOLE_HEADER.exec(text) ?? [];
  const [first = '', ...stack] = text.slice(header.length).split('\n');
  const keysAt = first.includes('\t{"') ? first.indexOf('\t{"') : first.slice(0, 4096).search(CONSOLE_KEYS);
  const keys = keysAt < 0 ? undefined : parseObject(first.slice(keysAt));
  const fields = fieldsOfObject({ ...((logger ?? loneLogger) && { logger: logger ?? loneLogger }), ...keys });
  const message = [keys ? first.slice(0, keysAt) : first, ...stack].join('\n');
  return { time: time.includes('e+') ? String(Number(time)) : time, level, caller, message, fields };
}

/** zap's console encoding: etcd with `--log-format=console`, and many operators. */
export const zapConsole: Format = {
  name: 'zap-console',
  examples: [
    '2026-05-09T16:49:05.636100Z\twarn\twal/wal.go:805\tslow fdatasync\t{"took": "1.2s"}',
    '2026-05-09T16:49:05.636+0800    info    raft    v3@v3.6.0/raft.go:970    b71f became leader at term 2',
    '1.7783453456361e+09\tERROR\tsetup\tunable to start manager',
  ],
  lead: /\d/,
  isDistinctive: true,
  isMultiline: true,
  starts: (line) => CONSOLE_HEADER.test(line),
  index: (event, context) => indexStructured(event, readConsole(event.text), context),
  decode: (text) => decodeStructured(readConsole(text), text),
};
