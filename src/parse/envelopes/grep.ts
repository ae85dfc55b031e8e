import { EXAMPLE, type Envelope } from './envelope';

/** A match is marked with a colon and its context with a dash, which can end only a name with a known extension. */
const FILE = /^(?:([^\s:]{1,300}?\.(?:log|txt)(?:\.[\w.]{1,20})?)[:-]|([^\s:]{0,300}[./][^\s:]{1,99}):)/;
const LINE_NUMBER = /^\d{1,10}(?::|-(?![01]\d-[0-3]\d[T ]))|^ {0,5}\d{1,10}\t/;

/** The file names and line numbers of `grep -Hn`, and those of `cat -n`. */
export const grep: Envelope = {
  name: 'grep',
  examples: [`cp-1/apiserver.log:${EXAMPLE}`, `apiserver.log-41-${EXAMPLE}`, `42:${EXAMPLE}`, `    42\t${EXAMPLE}`],
  lead: /[^{\t]/,
  unwrap(line) {
    const file = /^\d+[:-]/.test(line) ? null : FILE.exec(line);
    const rest = line.slice(file?.[0].length);
    const text = rest.replace(LINE_NUMBER, '');
    if (text.length === line.length) return undefined;
    const stream = file?.[1] ?? file?.[2];
    return { text, stream, guess: stream ?? 'line number' };
  },
};
