import { DATE_TIME, readStamp } from '../syntax/stamp';
import { EXAMPLE, type Envelope } from './envelope';

const PREFIX = new RegExp(`${DATE_TIME}(?: |$)`, 'y');

/** `kubectl logs --timestamps`, and the same option of docker, compose, stern and others. */
export const timestamp: Envelope = {
  name: 'timestamp',
  examples: [`2026-05-09T16:49:05.636800000Z ${EXAMPLE}`, `2026-05-09T16:49:05 ${EXAMPLE}`],
  lead: /\d/,
  unwrap(line) {
    PREFIX.lastIndex = 0;
    return PREFIX.test(line) ? { text: line.slice(PREFIX.lastIndex), stamp: readStamp(line) } : undefined;
  },
};
