import { asString, parseObjectBytes } from '../syntax/json';
import { stampOfValue } from '../syntax/stamp';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

const LEFT_OUT = '(journalctl left this long message out; run it with --all)';

/** `journalctl -o json`. */
export const journalJson: Envelope = {
  name: 'journal-json',
  examples: [
    `{"__REALTIME_TIMESTAMP":"1778345345636800","_HOSTNAME":"cp-1","SYSLOG_IDENTIFIER":"k3s","MESSAGE":"${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"__REALTIME_TIMESTAMP"') ? parseObjectBytes(line) : undefined;
    const message = entry?.MESSAGE;
    if (entry === undefined || message === undefined) return undefined;
    // A message with control characters or invalid UTF-8 comes as a list of bytes.
    const isBytes = Array.isArray(message) && message.every((byte) => typeof byte === 'number');
    return {
      text: withoutNewline(isBytes ? Buffer.from(message).toString('latin1') : (asString(message) ?? LEFT_OUT)),
      stream: streamName(entry._HOSTNAME, entry.SYSLOG_IDENTIFIER ?? entry._COMM),
      stamp: stampOfValue(entry.__REALTIME_TIMESTAMP),
      isPartial: entry.CONTAINER_PARTIAL_MESSAGE === 'true' && entry.CONTAINER_PARTIAL_LAST !== 'true',
    };
  },
};
