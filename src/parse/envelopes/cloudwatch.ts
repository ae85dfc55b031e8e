import { asString, parseObjectBytes } from '../syntax/json';
import { DATE_TIME, readStamp, stampOfValue, type Stamp } from '../syntax/stamp';
import { EXAMPLE, withoutNewline, type Envelope } from './envelope';

const TAIL_PREFIX = new RegExp(`^${DATE_TIME} (\\w[\\w./#$[\\]-]{0,511})(?: |$)`);
const ENTRY_KEYS = new Set(
  'timestamp message ingestionTime logStreamName eventId id @timestamp @message @logStream @log @ptr'.split(' '),
);

/** `aws logs tail`. */
export const awsTail: Envelope = {
  name: 'aws-tail',
  examples: [`2026-05-09T16:49:05.636000+00:00 kube-apiserver-0f3a9c ${EXAMPLE}`],
  lead: /\d/,
  unwrap(line) {
    const prefix = TAIL_PREFIX.exec(line);
    if (!prefix) return undefined;
    return { text: line.slice(prefix[0].length), stream: prefix[1], stamp: readStamp(line), guess: prefix[1] };
  },
};

/** One entry of CloudWatch's JSON. A program's own JSON may have the same two keys, but it has others too. */
export const cloudWatch: Envelope = {
  name: 'cloudwatch',
  examples: [
    `{"logStreamName":"kube-apiserver-0f3a9c","timestamp":1778345345636,"message":"${EXAMPLE}"}`,
    `{"@timestamp":"2026-05-09 16:49:05.636","@message":"${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('message":') && line.includes('timestamp":') ? parseObjectBytes(line) : undefined;
    const message = asString(entry?.message ?? entry?.['@message']);
    if (!entry || message === undefined || !Object.keys(entry).every((key) => ENTRY_KEYS.has(key))) return undefined;
    const stamp = stampOfValue(entry.timestamp ?? entry['@timestamp']);
    return {
      text: withoutNewline(message),
      stream: asString(entry.logStreamName ?? entry['@logStream']),
      stamp: stamp && inUtc(stamp),
    };
  },
};

/** Logs Insights exports UTC without saying so. */
const inUtc = ({ time }: Stamp): Stamp => ({ time, lacks: 'nothing' });
