import { encodeUtf8, type ByteString } from '../model/byte-string';

type Encoding = 'utf8' | 'utf16le' | 'utf16be';

const UTF8_MARK = '\xef\xbb\xbf';
const NEWLINES: Readonly<Record<Encoding, ByteString>> = { utf8: '\n', utf16le: '\n\0', utf16be: '\0\n' };

/** How a line starts, byte order mark included, when its encoding is not that of the line before. */
const SWITCHES: readonly { to: Encoding; start: RegExp }[] = [
  { to: 'utf8', start: /\xef\xbb\xbf|(?=[\t-~]{24})/y },
  { to: 'utf16le', start: /(?:\xff\xfe)?(?=(?:[\t-~]\0){4})/y },
  { to: 'utf16be', start: /(?:\xfe\xff)?(?=(?:\0[\t-~]){4})/y },
];
const LOOKAHEAD = 24;
const SAMPLE_BYTES = 1024;

/**
 * Turns UTF-16 into UTF-8 and drops byte order marks. Any other bytes pass untouched, valid or not. The encoding can
 * change from one line to the next, because PowerShell's `>>` appends its own to a file in any other.
 */
export class TextDecoder {
  private encoding: Encoding | undefined;
  private held: ByteString = '';
  private isAtLineStart = true;

  /** Holds back the start of an unfinished line until it is long enough to show its encoding. */
  write(chunk: ByteString): ByteString {
    return this.decode(this.held + chunk, LOOKAHEAD);
  }

  /** Releases all but half a character of UTF-16. */
  flush(): ByteString {
    return this.held === '' ? '' : this.decode(this.held, 0);
  }

  private decode(bytes: ByteString, lookahead: number): ByteString {
    let start = 0;
    let text = '';
    if (this.encoding === undefined) {
      this.held = bytes;
      if (bytes.length < lookahead) return '';
      this.encoding = guessEncoding(bytes.slice(0, SAMPLE_BYTES));
      if (/^(\xff\xfe|\xfe\xff)/.test(bytes)) start = 2;
    }
    // Nearly always there is no line to look at but the last.
    if (this.encoding === 'utf8' && !bytes.includes('\0') && !bytes.includes(UTF8_MARK)) {
      const lastLine = bytes.lastIndexOf('\n') + 1;
      this.isAtLineStart = (lastLine > 0 || this.isAtLineStart) && bytes.length - lastLine < Math.max(1, lookahead);
      this.held = this.isAtLineStart ? bytes.slice(lastLine) : '';
      return this.isAtLineStart ? bytes.slice(0, lastLine) : bytes;
    }
    while (start < bytes.length) {
      if (this.isAtLineStart) {
        if (bytes.length - start < lookahead) break;
        start = this.switchEncoding(bytes, start);
      }
      const lineEnd = findLineEnd(bytes, start, this.encoding);
      const end = lineEnd ?? findLastCharacterEnd(bytes, start, this.encoding);
      text += toUtf8(bytes.slice(start, end), this.encoding);
      start = end;
      this.isAtLineStart = lineEnd !== undefined;
      if (!this.isAtLineStart) break;
    }
    this.held = bytes.slice(start);
    return text;
  }

  /** Returns where the line's text starts. */
  private switchEncoding(bytes: ByteString, lineStart: number): number {
    for (const { to, start } of SWITCHES) {
      start.lastIndex = lineStart;
      if (!start.test(bytes)) continue;
      this.encoding = to;
      return start.lastIndex;
    }
    return lineStart;
  }
}

/** Logs are mostly ASCII, which in UTF-16 has a zero for every other byte. */
function guessEncoding(sample: ByteString): Encoding {
  if (sample.startsWith('\xff\xfe')) return 'utf16le';
  if (sample.startsWith('\xfe\xff')) return 'utf16be';
  if (/^[\t-~]{8}/.test(sample)) return 'utf8';
  const units = sample.match(/../gs) ?? [];
  const isMostly = (unit: RegExp): boolean => units.filter((each) => unit.test(each)).length > units.length / 2;
  if (isMostly(/[\t-~]\0/)) return 'utf16le';
  return isMostly(/\0[\t-~]/) ? 'utf16be' : 'utf8';
}

function findLineEnd(bytes: ByteString, start: number, encoding: Encoding): number | undefined {
  const newline = NEWLINES[encoding];
  for (let at = bytes.indexOf(newline, start); at >= 0; at = bytes.indexOf(newline, at + 1)) {
    if ((at - start) % newline.length === 0) return at + newline.length;
  }
  return undefined;
}

function findLastCharacterEnd(bytes: ByteString, start: number, encoding: Encoding): number {
  if (encoding === 'utf8') return bytes.length;
  const end = bytes.length - ((bytes.length - start) % 2);
  const highByte = bytes.charCodeAt(encoding === 'utf16le' ? end - 1 : end - 2);
  const startsSurrogatePair = end > start && (highByte & 0xfc) === 0xd8;
  return startsSurrogatePair ? end - 2 : end;
}

function toUtf8(bytes: ByteString, encoding: Encoding): ByteString {
  if (encoding === 'utf8') return bytes;
  const units = Buffer.from(bytes, 'latin1');
  return encodeUtf8((encoding === 'utf16be' ? units.swap16() : units).toString('utf16le'));
}
