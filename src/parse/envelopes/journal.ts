import { asString } from '../syntax/json';
import { DATE_TIME, readStamp, stampOfValue, yearlessStamp } from '../time/stamp';
import { entryOf, EXAMPLE, streamName, withoutNewline, type Envelope, type Heading } from './envelope';

const TIMES = [
  // The month is in the locale's language and script.
  ' ?(?<month>[^ ]{1,24}) {1,2}(?<day>\\d\\d?) (?<clock>\\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,9})?)',
  `(?<iso>${DATE_TIME})`,
  '[^ ]{2,12} (?<full>\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d [\\w+-]{1,6})',
  '(?<unix>\\d{10}\\.\\d{6})',
  '\\[ {0,9}\\d{1,9}\\.\\d{6}\\]',
];
/** A trace's id looks like a process id. */
const PREFIX = new RegExp(
  `^(?:<\\d{1,3}>)?(?:${TIMES.join('|')}) (?<host>\\w[\\w.-]{0,252}) (?!Trace\\[)(?<program>[\\w(/][\\w.@()/-]{0,199})(?<pid>\\[\\d{1,10}\\])?:(?: |$)`,
);
const RFC_5424 = new RegExp(
  `^<\\d{1,3}>1 (?<iso>${DATE_TIME}) (?<host>\\S{1,255}) (?<program>\\S{1,48}) (?<pid>\\S{1,128}) \\S{1,32} (?:-|(?:\\[[^\\]]{1,999}\\]){1,20})(?: |$)`,
);
/** rsyslog spells a tab and a newline in octal. */
const ESCAPE = /#01([12])/g;

/** The text forms of `journalctl`, and the files that rsyslog writes. */
export const syslog: Envelope = {
  name: 'syslog',
  examples: [
    `May 09 16:49:05 cp-1 k3s[2217]: ${EXAMPLE}`,
    `May  9 16:49:05 cp-1 kube-apiserver: ${EXAMPLE}`,
    `févr. 09 16:49:05.636800 cp-1 k3s[2217]: ${EXAMPLE}`,
    ` 5月 09 16:49:05 cp-1 k3s[2217]: ${EXAMPLE}`,
    `2026-05-09T16:49:05+0000 cp-1 k3s[2217]: ${EXAMPLE}`,
    `Sat 2026-05-09 16:49:05 UTC cp-1 k3s.service[2217]: ${EXAMPLE}`,
    `1778345345.636800 cp-1 k3s[2217]: ${EXAMPLE}`,
    `[ 5120.300000] cp-1 k3s[2217]: ${EXAMPLE}`,
    `<30>1 2026-05-09T16:49:05.6368Z cp-1 k3s 2217 - - ${EXAMPLE}`,
  ],
  lead: /[^{\t]/,
  unwrap(line) {
    const prefix = (line.startsWith('<') && RFC_5424.exec(line)) || PREFIX.exec(line);
    if (!prefix) return undefined;
    const { month, day, clock, iso, full, unix, host, program, pid } = prefix.groups!;
    const stream = `${host}/${program}`;
    // `TIME INFO server: text` has the same shape.
    const isCertain =
      pid !== undefined || (!/^[A-Z]+$/.test(host!) && (month !== undefined || /[+-]\d\d:?\d\d$/.test(iso ?? '')));
    const text = line.slice(prefix[0].length);
    return {
      text: text.includes('#01') ? text.replace(ESCAPE, (_, digit) => (digit === '1' ? '\t' : '\n')) : text,
      stream,
      stamp: month ? yearlessStamp(month, day!, clock!) : unix ? stampOfValue(unix) : readStamp(iso ?? full ?? ''),
      journal: host,
      writer: pid,
      indent: prefix[0].length,
      guess: isCertain ? undefined : stream,
    };
  },
};

export const LEFT_OUT = '(journalctl left this long message out; run it with --all)';

/** The kernel and systemd put no level in their text. Other programs do, and all their lines get one priority. */
function headingOf(program: unknown, priority: number): Heading | undefined {
  if (!/^(kernel|systemd(-\w+)?)$/.test(String(program))) return undefined;
  // Never fatal, which would stand for the writer's last words.
  return { severity: priority < 4 ? 'error' : priority === 4 ? 'warning' : 'info' };
}

/** `journalctl -o json`. */
export const journalJson: Envelope = {
  name: 'journal-json',
  examples: [
    `{"__REALTIME_TIMESTAMP":"1778345345636800","_HOSTNAME":"cp-1","SYSLOG_IDENTIFIER":"k3s","MESSAGE":"${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"__REALTIME_TIMESTAMP"') ? entryOf(line) : undefined;
    const message = entry?.MESSAGE;
    if (entry === undefined || message === undefined) return undefined;
    // A message with control characters or invalid UTF-8 comes as a list of bytes.
    const isBytes = Array.isArray(message) && message.every((byte) => typeof byte === 'number');
    return {
      text: withoutNewline(isBytes ? Buffer.from(message).toString('latin1') : (asString(message) ?? LEFT_OUT)),
      stream: streamName(entry._HOSTNAME, entry.SYSLOG_IDENTIFIER ?? entry._COMM),
      stamp: stampOfValue(entry.__REALTIME_TIMESTAMP),
      writer: asString(entry._PID),
      heading: headingOf(entry.SYSLOG_IDENTIFIER, Number(entry.PRIORITY)),
      isPartial: entry.CONTAINER_PARTIAL_MESSAGE === 'true' && entry.CONTAINER_PARTIAL_LAST !== 'true',
    };
  },
};
