import { closingQuote, unescapeBytes } from '../syntax/pairs';
import { DATE_TIME, readStamp, stampOfValue } from '../time/stamp';
import { entryOf, EXAMPLE, withoutNewline, writerOfPipe, type Envelope } from './envelope';

// What runs a program, and writes its lines to a file.

const CRI_PREFIX = new RegExp(`^${DATE_TIME} (stdout|stderr) ([FP])(?::[\\w:]{0,99})?(?: |$)`);

/** The files under /var/log/pods, as containerd and CRI-O write them. */
export const cri: Envelope = {
  name: 'cri',
  examples: [
    `2026-05-09T16:49:05.6368Z stderr F ${EXAMPLE}`,
    `2026-05-09T18:49:05.636800123+02:00 stdout F ${EXAMPLE}`,
  ],
  lead: /\d/,
  unwrap(line) {
    const [prefix, pipe, tag] = CRI_PREFIX.exec(line) ?? [];
    if (prefix === undefined) return undefined;
    return {
      text: line.slice(prefix.length),
      stamp: readStamp(line),
      writer: writerOfPipe(pipe),
      isPartial: tag === 'P',
    };
  },
};

const DOCKER_KEYS = new Set(['log', 'stream', 'time', 'attrs']);

/** Docker's json-file driver. A shipper's record has other keys besides, and no newline to mark a whole line. */
export const docker: Envelope = {
  name: 'docker',
  examples: [`{"log":"${EXAMPLE}\\n","stream":"stderr","time":"2026-05-09T16:49:05.6368Z"}`],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"log":') ? entryOf(line) : undefined;
    if (typeof entry?.log !== 'string' || !entry.stream || !entry.time) return undefined;
    if (!Object.keys(entry).every((key) => DOCKER_KEYS.has(key))) return undefined;
    return {
      text: withoutNewline(entry.log),
      stamp: stampOfValue(entry.time),
      writer: writerOfPipe(entry.stream),
      isPartial: !entry.log.endsWith('\n'),
    };
  },
};

const BEFORE_FLAGS = 'ERROR: logging before flag.Parse: ';

/** glog puts this before every line, of any level, of a program that never parses its flags. */
export const unparsedFlags: Envelope = {
  name: 'unparsed-flags',
  examples: [BEFORE_FLAGS + EXAMPLE],
  lead: /E/,
  unwrap: (line) => (line.startsWith(BEFORE_FLAGS) ? { text: line.slice(BEFORE_FLAGS.length) } : undefined),
};

const K0S_START = /^time="([^"]{1,50})" level=\w+ (?:msg=)?/;
const K0S_END = /^ ?component=([\w.-]{1,99})(?: stream=std(out|err))? *$/;

/** k0s logs each line of the programs that it runs as a logrus message, always at level info. */
export const k0s: Envelope = {
  name: 'k0s',
  examples: [`time="2026-05-09 16:49:05" level=info msg="${EXAMPLE}" component=kube-apiserver stream=stderr`],
  lead: /t/,
  unwrap(line) {
    const start = K0S_START.exec(line);
    if (!start) return undefined;
    const from = start[0].length;
    // logrus quotes a message only when it must, and leaves out an empty one.
    const isQuoted = line[from] === '"';
    const to = isQuoted ? closingQuote(line, from) + 1 : start[0].endsWith('=') ? line.indexOf(' ', from) : from;
    const end = to > 0 ? K0S_END.exec(line.slice(to)) : null;
    if (!end) return undefined;
    return {
      text: isQuoted ? unescapeBytes(line.slice(from + 1, to - 1)) : line.slice(from, to),
      stream: end[1],
      stamp: readStamp(start[1]!),
      writer: writerOfPipe(`std${end[2]}`),
      // Older versions name no pipe, and k0s's own messages have a component too.
      guess: end[2] ? undefined : end[1],
    };
  },
};
