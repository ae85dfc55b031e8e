import { decodeUtf8 } from '../../model/byte-string';
import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import type { Subject } from '../kubernetes/resource-names';
import { subjectOfEtcdRequest } from '../kubernetes/storage-key';
import { SUBJECT_KEYS, subjectOfFields, subjectOfPhrase } from '../kubernetes/subject';
import { severityOfLevel } from '../syntax/levels';
import { stampOfValue } from '../syntax/stamp';
import type { Reading } from './format';
import { describeMessage } from './message';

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
export function indexHeading(event: ParsedEvent, { time, level, caller }: Structured, { clock }: Reading): void {
  event.time = clock.resolve(stampOfValue(time));
  event.severity = severityOfLevel(Number(level) || level) ?? 'info';
  const place = CALLER.exec(caller?.slice(-300) ?? '');
  if (!place) return;
  event.source = decodeUtf8(place[1]!);
  event.line = Number(place[2]);
}

export function indexStructured(event: ParsedEvent, record: Structured, reading: Reading): void {
  indexHeading(event, record, reading);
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
