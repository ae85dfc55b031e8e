import { NO_FIELDS } from '../../model/fields';
import { leadingSeverity } from '../syntax/levels';
import { readStamp } from '../syntax/stamp';
import type { Format } from './format';

/** Captures what stands before the time, the time, and the file and line that Go's logger can add. */
const HEADER =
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
  starts: (line) => HEADER.test(line),

  index(event, { clock }) {
    const [header, before = '', time = '', source = '', line = 0] = HEADER.exec(event.text.split('\n', 1)[0]!) ?? [''];
    event.time = clock.resolve(readStamp(time));
    event.severity = leadingSeverity(before) ?? leadingSeverity(event.text.slice(header.length)) ?? 'info';
    event.source = source;
    event.line = Number(line);
  },

  decode: (text) => ({ message: text.replace(HEADER, ''), fields: NO_FIELDS }),
};
