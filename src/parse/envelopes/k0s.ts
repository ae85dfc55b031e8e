import { closingQuote, unescapeBytes } from '../syntax/go-string';
import { readStamp } from '../syntax/stamp';
import { EXAMPLE, type Envelope } from './envelope';

const START = /^time="([^"]{1,50})" level=\w+ (?:msg=)?/;
const END = /^ ?component=([\w.-]{1,99})(?: stream=std(out|err))? *$/;

/** k0s logs each line of the programs that it runs as a logrus message, always at level info. */
export const k0s: Envelope = {
  name: 'k0s',
  examples: [`time="2026-05-09 16:49:05" level=info msg="${EXAMPLE}" component=kube-apiserver stream=stderr`],
  lead: /t/,
  unwrap(line) {
    const start = START.exec(line);
    if (!start) return undefined;
    const from = start[0].length;
    // logrus quotes a message only when it must, and leaves out an empty one.
    const isQuoted = line[from] === '"';
    const to = isQuoted ? closingQuote(line, from) + 1 : start[0].endsWith('=') ? line.indexOf(' ', from) : from;
    const end = to > 0 ? END.exec(line.slice(to)) : null;
    if (!end) return undefined;
    return {
      text: isQuoted ? unescapeBytes(line.slice(from + 1, to - 1)) : line.slice(from, to),
      stream: end[1],
      stamp: readStamp(start[1]!),
      isStdout: end[2] === 'out',
      // Older versions name no pipe, and k0s's own messages have a component too.
      guess: end[2] ? undefined : end[1],
    };
  },
};
