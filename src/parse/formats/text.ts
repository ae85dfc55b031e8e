import { NO_FIELDS } from '../../model/fields';
import type { Severity } from '../../model/severity';
import { parseDuration } from '../../text/duration';
import { subjectOfEtcdRequest } from '../kubernetes/subject';
import { fieldsOfObject, parseObject } from '../syntax/json';
import { leadingSeverity } from '../syntax/levels';
import { readDateTime, readStamp } from '../time/stamp';
import { type Format, describeMessage } from './format';

// The formats that are free text, after a header or none.

const ETCD_HEADER = /^\d{4}-[01]\d-[0-3]\d \d\d:\d\d:\d\d\.\d{6} (?:\[([\w.-]{1,99}):(\d{1,9})\] )?([CEWNIDT]) \| /;
const ETCD_DURATION = /(?:took too long \(|sync duration of |\(duration: )(\d[^\s,)]{1,30})/;
const ETCD_LEVELS: Readonly<Record<string, Severity>> = { C: 'fatal', E: 'error', W: 'warning' };

/** capnslog, etcd's default through 3.4. */
export const etcdText: Format = {
  name: 'etcd-text',
  examples: ['2026-05-09 16:49:05.636100 W | wal: sync duration of 1.2s, expected less than 1s'],
  lead: /\d/,
  isDistinctive: true,
  starts: (line) => line[10] === ' ' && ETCD_HEADER.test(line),

  index(event, { clock }) {
    const { text } = event;
    const [, source = '', line = 0, level = ''] = ETCD_HEADER.exec(text)!;
    event.time = clock.local(readDateTime(text));
    event.severity = ETCD_LEVELS[level] ?? 'info';
    event.source = source;
    event.line = Number(line);
    event.resource = subjectOfEtcdRequest(text)?.resource ?? '';
    event.durationMs = parseDuration(ETCD_DURATION.exec(text)?.[1] ?? '');
  },

  decode: (text) => describeMessage(text.replace(ETCD_HEADER, ''), NO_FIELDS, subjectOfEtcdRequest(text)),
};

/** Captures what stands before the time, the time, and the file and line that Go's logger can add. */
const DATED_HEADER =
  /^(raft|[A-Z]{4,7}: |\[)?(\d{4}[-/][01]\d[-/][0-3]\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| UTC| ?[+-]\d\d:?\d\d)?)\]?(?:[ \t]|$)(?:([\w.-]{1,99}\.go):(\d{1,9}): )?/;

/** Go's standard logger, and any other text that starts with a date and time. */
export const dated: Format = {
  name: 'dated',
  examples: [
    '2026/05/09 16:48:54 [INFO] Starting API controllers',
    'raft2026/05/09 16:48:54 INFO: b71f became leader at term 2',
    'WARNING: 2026/05/09 16:48:54 [core] grpc: Server.Serve failed',
    '2026-05-09 16:48:54,369 ERROR payment failed',
  ],
  lead: /[\dA-Zr[]/,
  isFallback: true,
  starts: (line) => DATED_HEADER.test(line),

  index(event, { clock }) {
    const [header, before = '', time = '', source = '', line = 0] = DATED_HEADER.exec(
      event.text.split('\n', 1)[0]!,
    ) ?? [''];
    event.time = clock.resolve(readStamp(time));
    event.severity = leadingSeverity(before) ?? leadingSeverity(event.text.slice(header.length)) ?? 'info';
    event.source = source;
    event.line = Number(line);
  },

  decode: (text) => ({ message: text.replace(DATED_HEADER, ''), fields: NO_FIELDS }),
};

const CRASH_START = /^(?:panic: |fatal error: |SIG[A-Z]{3,4}: [a-z/ -]+(?:$|PC=))/;

/** What the Go runtime prints as a program dies, with all the stacks that follow. It has no time of its own. */
export const crash: Format = {
  name: 'crash',
  examples: ['panic: runtime error: index out of range [3]', 'fatal error: concurrent map writes', 'SIGQUIT: quit'],
  lead: /[pfS]/,
  isMultiline: true,
  starts: (line) => CRASH_START.test(line.split('\n', 1)[0]!),
  index(event) {
    event.severity = 'fatal';
  },
  decode: (text) => ({ message: text, fields: NO_FIELDS }),
};

/** Lines without a time that are nonetheless no part of the record above them. */
const STANDS_ALONE =
  /^(?:Flag --\S+ has been deprecated|http2?: |message repeated \d+ times: |\[?(?:INFO|WARN|WARNING|ERRO|ERROR|FATA|FATAL)[\][ \t])/;

/** Also the format of any line that nothing else claims or continues. */
export const plain: Format = {
  name: 'plain',
  examples: [
    'Flag --insecure-port has been deprecated, This flag will be removed in a future version.',
    '[WARNING] Deprecated flag is set',
    'ERRO[0012] Failed to connect to proxy',
  ],
  lead: /[hmIWEF[]/,
  isFallback: true,
  starts: (line) => STANDS_ALONE.test(line),
  index(event) {
    event.severity = leadingSeverity(event.text) ?? 'info';
  },
  decode(text) {
    const object = text.startsWith('{') ? parseObject(text) : undefined;
    return { message: text, fields: object ? fieldsOfObject(object) : NO_FIELDS };
  },
};
