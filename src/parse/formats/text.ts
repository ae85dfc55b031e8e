import { NO_FIELDS } from '../../model/fields';
import type { Severity } from '../../model/severity';
import { parseDuration } from '../../text/duration';
import { subjectOfEtcdRequest } from '../kubernetes/subject';
import { fieldsOfObject, parseObject } from '../syntax/json';
import { leadingSeverity, severityOfLevel } from '../syntax/levels';
import { readStamp } from '../time/stamp';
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
    event.time = clock.resolve(readStamp(text));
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
  /^(raft|[a-z]{4,8}: +[a-z]{3,7}: \[|[A-Z]{4,7}:? |[A-Z]{0,7}\[|\[[\w .:/-]{1,40}\] ?|[\w.-]{1,40}:? ?(?=\d{4}\/.{14} \S))?(\d{4}[-/][01]\d[-/][0-3]\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| UTC| ?[+-]\d\d:?\d\d)?)(?:\]:?)?(?:[ \t]|$)(?:([\w.-]{1,99}\.go):(\d{1,9}): )?/;

/** Go's standard logger, and any other text that starts with a date and time. */
export const dated: Format = {
  name: 'dated',
  examples: [
    '2026/05/09 16:48:54 [INFO] Starting API controllers',
    'raft2026/05/09 16:48:54 INFO: b71f became leader at term 2',
    'WARNING: 2026/05/09 16:48:54 [core] grpc: Server.Serve failed',
    '2026-05-09 16:48:54,369 ERROR payment failed',
    '[restful] 2026/05/09 16:48:54 log.go:33: swagger is available',
    'kern:     err: [2026-05-09T16:48:54.016242704Z]: Out of memory: Killed process 900',
    'proxy: 2026/05/09 16:48:54 dial failed',
    'ERRO[2026-05-09T16:48:54Z] Failed to connect',
  ],
  lead: /[\w[]/,
  isFallback: true,
  starts: (line) => DATED_HEADER.test(line),

  index(event, { clock }) {
    const [header, before = '', time = '', source = '', line = 0] = DATED_HEADER.exec(
      event.text.split('\n', 1)[0]!,
    ) ?? [''];
    event.time = clock.resolve(readStamp(time));
    const kernelLevel = severityOfLevel(/^kern: +(\w+)/.exec(before)?.[1]);
    event.severity =
      kernelLevel ?? leadingSeverity(before) ?? leadingSeverity(event.text.slice(header.length)) ?? 'info';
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

const COMMAND_ERROR =
  /^(?:[Ee]rror: |Error (?:from server|response from daemon)|unknown (?:shorthand )?flag: |flag provided but not defined: |invalid argument ".* for "-|Unable to connect to the server: |The connection to the server \S+ was refused|exec \S+: |standard_init_linux\.go:\d+: )/;

/** What a program prints when it cannot start, before or instead of its log. It has no time of its own. */
export const commandError: Format = {
  name: 'command-error',
  examples: [
    'Error: unknown flag: --insecure-port',
    'error: failed to create listener: failed to listen on 0.0.0.0:6443',
    'flag provided but not defined: -enable-v2',
    'exec /usr/local/bin/kube-apiserver: exec format error',
  ],
  lead: /[EeufiUTs]/,
  isFallback: true,
  starts: (line) => COMMAND_ERROR.test(line),
  index(event) {
    event.severity = 'error';
  },
  decode: (text) => describeMessage(text, NO_FIELDS, undefined),
};

/** Lines without a time that are nonetheless no part of the record above them. */
const STANDS_ALONE =
  /^(?:Flag --\S+ has been deprecated|http2?: |message repeated \d+ times: |\[ *\d+\.\d{6}\] |\S+ - \S+ \[\d\d\/\w{3}\/\d{4}:|\[?(?:INFO|WARN|WARNING|ERRO|ERROR|FATA|FATAL)[\][ \t])/;

/** Also the format of any line that nothing else claims or continues. */
export const plain: Format = {
  name: 'plain',
  examples: [
    'Flag --insecure-port has been deprecated, This flag will be removed in a future version.',
    '[WARNING] Deprecated flag is set',
    'ERRO[0012] Failed to connect to proxy',
  ],
  lead: /[\dhmIWEF[]/,
  isFallback: true,
  starts: (line) => STANDS_ALONE.test(line),
  index(event) {
    event.severity = leadingSeverity(event.text) ?? event.severity;
  },
  decode(text) {
    const object = text.startsWith('{') ? parseObject(text) : undefined;
    return describeMessage(text, object ? fieldsOfObject(object) : NO_FIELDS, undefined);
  },
};
