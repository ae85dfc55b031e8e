import type { ByteString } from '../model/byte-string';
import { KLOG_HEADER } from './formats/klog';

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
