import type { ByteString } from '../../model/byte-string';
import { KLOG_HEADER } from '../formats/klog';
import { EXAMPLE, type Envelope } from './envelope';

// What a log picks up on its way through a shell, a CI job or a ticket.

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

const MARGIN = /^(?:[*>](?: |$)| {1,16})/;

/** The bullets of older `minikube logs`, and the indent or quote mark of a log pasted into a ticket. */
export const margin: Envelope = {
  name: 'margin',
  examples: [`* ${EXAMPLE}`, `> ${EXAMPLE}`, `    ${EXAMPLE}`],
  lead: /[*> ]/,
  wrapsWholeInput: true,
  unwrap(line) {
    const prefix = MARGIN.exec(line)?.[0];
    return prefix === undefined ? undefined : { text: line.slice(prefix.length), guess: prefix.trim() || prefix };
  },
};

const LONGEST_PREFIX = 400;
const MOST_SHAPES = 50;
/** A quote or a brace before the header means that the line is a record which quotes another. */
const BEFORE_HEADER = new RegExp(`^[^\\s"{][^"{]*?[ \\t](?=${KLOG_HEADER.source})`);

/** Learns the prefixes of tools that no envelope knows, from the klog records that follow them. */
export class UnknownPrefixes {
  /** Each prefix with its numbers left open, so that it also fits the lines of a record that have no header. */
  private readonly shapes: string[] = [];
  private known: RegExp | undefined;

  /** The length of the prefix, or 0. Known envelopes after the unknown part are left on, so that they are read. */
  measure(line: ByteString, holdsRecord: (text: ByteString) => boolean): number {
    const known = this.known?.exec(line);
    if (known) return known[0].length;
    const beforeHeader = BEFORE_HEADER.exec(line.slice(0, LONGEST_PREFIX))?.[0] ?? '';
    for (const gap of beforeHeader.matchAll(/[ \t]+/g)) {
      const length = gap.index + gap[0].length;
      if (!holdsRecord(line.slice(length))) continue;
      this.learn(line.slice(0, length));
      return length;
    }
    return 0;
  }

  private learn(prefix: ByteString): void {
    if (this.shapes.length === MOST_SHAPES) return;
    const literal = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    this.shapes.push(prefix.split(/\d+/).map(literal).join('\\d+'));
    this.known = new RegExp(`^(?:${this.shapes.join('|')})`);
  }
}
