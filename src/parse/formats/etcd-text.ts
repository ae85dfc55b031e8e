import { NO_FIELDS } from '../../model/fields';
import type { Severity } from '../../model/severity';
import { parseDuration } from '../../text/duration';
import { subjectOfEtcdRequest } from '../kubernetes/storage-key';
import { readDateTime } from '../syntax/dates';
import type { Format } from './format';
import { describeMessage } from './message';

const HEADER = /^\d{4}-[01]\d-[0-3]\d \d\d:\d\d:\d\d\.\d{6} (?:\[([\w.-]{1,99}):(\d{1,9})\] )?([CEWNIDT]) \| /;
const DURATION = /(?:took too long \(|sync duration of |\(duration: )(\d[^\s,)]{1,30})/;
const SEVERITIES: Readonly<Record<string, Severity>> = { C: 'fatal', E: 'error', W: 'warning' };

/** capnslog, etcd's default through 3.4. */
export const etcdText: Format = {
  name: 'etcd-text',
  examples: ['2026-05-09 16:49:05.636100 W | wal: sync duration of 1.2s, expected less than 1s'],
  lead: /\d/,
  isDistinctive: true,
  starts: (line) => line[10] === ' ' && HEADER.test(line),

  index(event, { clock }) {
    const { text } = event;
    const [, source = '', line = 0, level = ''] = HEADER.exec(text)!;
    event.time = clock.local(readDateTime(text));
    event.severity = SEVERITIES[level] ?? 'info';
    event.source = source;
    event.line = Number(line);
    event.resource = subjectOfEtcdRequest(text)?.resource ?? '';
    event.durationMs = parseDuration(DURATION.exec(text)?.[1] ?? '');
  },

  decode: (text) => describeMessage(text.replace(HEADER, ''), NO_FIELDS, subjectOfEtcdRequest(text)),
};
