import { decodeUtf8, intern } from '../../model/byte-string';
import type { Severity } from '../../model/severity';
import { Byte } from './byte';
import { WordCache, type Cursor } from './cursor';

/** Where the parts of `I0509 16:49:05.636100       1 server.go:148] ` start. */
const MICROS_AT = 15;
const PID_AT = 21;
const SOURCE_AT = 30;
const LONGEST_HEADER = 200;

const sources = new WordCache((word) => intern(decodeUtf8(word)));

export function severityOfLetter(code: number): Severity | undefined {
  return code === 0x49
    ? 'info'
    : code === 0x57
      ? 'warning'
      : code === 0x45
        ? 'error'
        : code === 0x46
          ? 'fatal'
          : undefined;
}

/** Reads klog's standard header. Either half is mostly the same as in the line before, and is then only compared. */
export class HeaderReader {
  severity: Severity = 'info';
  month = 0;
  day = 0;
  /** Since midnight. */
  seconds = 0;
  micros = 0;
  source = '';
  line = 0;
  /** Where the last header lies under the cursor; its length is 0 if there is none. */
  private lastStart = 0;
  private lastLength = 0;

  constructor(private readonly cursor: Cursor) {}

  /** For when the cursor has been loaded with other text. */
  forget(): void {
    this.lastLength = 0;
  }

  /** Leaves the cursor at the message. */
  read(start: number): boolean {
    const { cursor, lastStart, lastLength } = this;
    this.lastLength = 0;
    if (!(lastLength > 0 && cursor.repeats(start, lastStart, MICROS_AT)) && !this.readSecond(start)) return false;
    cursor.at = start + MICROS_AT;
    this.micros = cursor.integer();
    if (cursor.at !== start + PID_AT) return false;
    if (lastLength > 0 && cursor.repeats(start + PID_AT, lastStart + PID_AT, lastLength - PID_AT))
      cursor.at = start + lastLength;
    else if (!this.readOrigin(start)) return false;
    this.lastStart = start;
    this.lastLength = cursor.at - start;
    return true;
  }

  private readSecond(start: number): boolean {
    const { cursor } = this;
    const { bytes } = cursor;
    const severity = severityOfLetter(bytes[start]!);
    if (severity === undefined || bytes[start + 5] !== Byte.Space || bytes[start + 14] !== Byte.Dot) return false;
    if (bytes[start + 8] !== Byte.Colon || bytes[start + 11] !== Byte.Colon) return false;
    this.severity = severity;
    this.month = cursor.pair(start + 1);
    this.day = cursor.pair(start + 3);
    this.seconds = cursor.pair(start + 6) * 3600 + cursor.pair(start + 9) * 60 + cursor.pair(start + 12);
    return this.month >= 1 && this.month <= 12 && this.day >= 1 && this.day <= 31 && this.seconds >= 0;
  }

  /** The process id, padded to seven columns, and `file:line] `. */
  private readOrigin(start: number): boolean {
    const { cursor } = this;
    const { bytes } = cursor;
    const source = start + SOURCE_AT;
    if (bytes[cursor.at] !== Byte.Space) return false;
    while (bytes[cursor.at] === Byte.Space) cursor.at++;
    if (cursor.integer() < 0 || cursor.at !== source - 1 || bytes[cursor.at] !== Byte.Space) return false;
    let colon = source;
    for (let byte; (byte = bytes[colon]) !== Byte.Colon; colon++) {
      if (byte === Byte.Space || byte === Byte.Newline || byte === Byte.Bracket || byte === Byte.Slash) return false;
    }
    cursor.at = colon + 1;
    this.line = cursor.integer();
    this.source = sources.get(bytes, source, colon);
    if (bytes[cursor.at++] !== Byte.Bracket || bytes[cursor.at++] !== Byte.Space) return false;
    return colon > source && this.line >= 0 && cursor.at - start <= LONGEST_HEADER;
  }
}
