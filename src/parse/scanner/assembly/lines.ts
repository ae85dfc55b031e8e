// Lines: their prefix, their end, and whether they start a record or go on with one.

import { Byte, byteAt, findEither, isDigit, isLower, matches, skip, skipDigits, startsWith } from './bytes';
import { MAX_SCAN_BYTES } from './interface';
import { startsAudit, startsKlogJson } from './json';
import { skipKlogHeader } from './klog';
import { hashOf } from './record';

/** Longer lines of text may be flattened logs, as in flattened.ts. */
export const SUSPICIOUS_LENGTH: usize = 4096;
/** Where the parts of `2026-05-09T16:49:05.6368Z` start. */
const enum Stamp {
  Month = 5,
  Day = 8,
  MinuteEnd = 16,
  SecondEnd = 19,
}

const CRI_MARKS = 'stderr F ';

/** Each is its number of words. */
export const enum Prefix {
  None = 0,
  /** `kubectl logs --timestamps` */
  Timestamp = 1,
  Cri = 3,
}

export const enum Format {
  Unknown,
  Klog,
  KlogJson,
  Audit,
}

export const enum Continuation {
  Message,
  Trace,
  Stack,
}

/** The start of a line. */
@unmanaged
export class Heading {
  format: Format;
  /** After any prefix. */
  text: usize;
  /** After any klog header. */
  message: usize;
  /** A hash of the prefix's minute and zone; 0 without a prefix. */
  envelope: u64;
}

/** The lines of a record, or a run of a stack dump. */
@unmanaged
export class Lines {
  start: usize;
  /** The start of the line after them. */
  next: usize;
  count: u32;
  /** From after the first line's prefix to the end of the last line that is not empty. */
  text: usize;
  textEnd: usize;
  hasReturn: bool;
  hasTab: bool;
}

const UNWRAPPED = memory.data(MAX_SCAN_BYTES + 64, 16);

/** Just after a timestamp and any `stderr F `, or `start` if the line has no such prefix. */
function skipPrefix(start: usize): usize {
  if (!isDigit(byteAt(start)) || !matches(start, '20##-##-##T##:##:##')) return start;
  if (byteAt(start + Stamp.Month) > Byte.Zero + 1 || byteAt(start + Stamp.Day) > Byte.Zero + 3) return start;
  let zone = start + Stamp.SecondEnd;
  if (matches(zone, '.#')) zone = min(skipDigits(zone + 1), zone + 10);
  const hasOffset = matches(zone, '+##:##') || matches(zone, '-##:##');
  const space = hasOffset ? zone + 6 : skip(zone, 'Z');
  if (!space || byteAt(space) != Byte.Space) return start;
  return max(space + 1, skip(space + 1, CRI_MARKS));
}

export function prefixOf(start: usize, text: usize): Prefix {
  return text == start ? Prefix.None : startsWith(text - 2, 'F') ? Prefix.Cri : Prefix.Timestamp;
}

export function readHeading(heading: Heading, start: usize, end: usize, isRestored: bool): void {
  const text = (heading.text = skipPrefix(start));
  heading.envelope = text == start ? 0 : hashOfEnvelope(start, text);
  if (byteAt(text) == Byte.OpenBrace) {
    heading.format = startsKlogJson(text) ? Format.KlogJson : startsAudit(text) ? Format.Audit : Format.Unknown;
  } else {
    heading.message = skipKlogHeader(text, end, isRestored);
    heading.format = heading.message ? Format.Klog : Format.Unknown;
  }
}

function hashOfEnvelope(start: usize, text: usize): u64 {
  const zoneEnd = text - 1 - (prefixOf(start, text) == Prefix.Cri ? CRI_MARKS.length : 0);
  return hashOf(hashOf(1, start, start + Stamp.MinuteEnd), zoneEnd - (startsWith(zoneEnd - 1, 'Z') ? 1 : 6), zoneEnd);
}

/** The first control character from `at`. The window is followed by one. */
function findControl(at: usize): usize {
  const last = i8x16.splat(<i8>(Byte.Space - 1));
  let hits = 0;
  for (; hits == 0; at += 32) {
    hits = i8x16.bitmask(i8x16.le_u(v128.load(at), last)) | (i8x16.bitmask(i8x16.le_u(v128.load(at, 16), last)) << 16);
  }
  return at - 32 + ctz(hits);
}

export function beginLines(lines: Lines, start: usize, text: usize): void {
  lines.start = lines.next = start;
  lines.text = lines.textEnd = text;
  lines.count = 0;
  lines.hasReturn = lines.hasTab = false;
}

/** Adds the line at `lines.next`. False if it has no end, or a control character such as a colour code's. */
export function addLine(lines: Lines, text: usize, maxLength: usize): bool {
  let textEnd = inline.always(findControl(text));
  for (; byteAt(textEnd) == Byte.Tab; textEnd = findControl(textEnd + 1)) lines.hasTab = true;
  const newline = byteAt(textEnd) == Byte.Return ? textEnd + 1 : textEnd;
  if (byteAt(newline) != Byte.Newline || newline - lines.next > maxLength) return false;
  if (textEnd != newline) lines.hasReturn = true;
  if (textEnd > text) lines.textEnd = textEnd;
  lines.next = newline + 1;
  lines.count++;
  return true;
}

/** Adds lines for as long as they plainly go on with those above, and have the first one's kind of prefix. */
export function addContinuations(lines: Lines, end: usize, kind: Continuation): void {
  const prefix = prefixOf(lines.start, lines.text);
  for (;;) {
    const text = skipPrefix(lines.next);
    if (prefixOf(lines.next, text) != prefix) return;
    if (!continues(lines, text, end, kind) || !addLine(lines, text, SUSPICIOUS_LENGTH)) return;
  }
}

function continues(lines: Lines, text: usize, end: usize, kind: Continuation): bool {
  const first = byteAt(text);
  if (first == Byte.Newline || first == Byte.Return) return true;
  if (kind == Continuation.Trace) return startsWith(text, 'Trace[');
  if (first == Byte.Tab || (isLower(first) && isStackLine(text, end))) return true;
  if (kind == Continuation.Stack) return false;
  if (first == Byte.Space) return true;
  // Other text may have been written later, or after a fatal error by the next process.
  const isOneWrite = text == lines.next || memory.compare(lines.start, lines.next, Stamp.SecondEnd) == 0;
  if (!isOneWrite || startsWith(lines.text, 'F')) return false;
  const isHealthCheck = startsWith(text, '[+]') || startsWith(text, '[-]');
  const isDiff =
    (first == Byte.Plus || first == Byte.Minus) && (startsWith(text + 1, ' "') || startsWith(text + 1, ' \t'));
  return isHealthCheck || isDiff || startsWith(text, 'logging error output: ');
}

/** `goroutine 7 [running]:`, `net/http.(*conn).serve(0xc0001)` or `created by main.run`. */
function isStackLine(text: usize, end: usize): bool {
  const stop = findEither(text, end, Byte.OpenParenthesis, Byte.Space);
  if (byteAt(stop) == Byte.Space) return matches(text, 'goroutine #') || startsWith(text, 'created by ');
  // A colon or a quote would let an envelope or another format claim the line.
  if (findEither(text, stop, Byte.Colon, Byte.Quote) < stop) return false;
  const lineEnd = findControl(text);
  return lineEnd > stop && byteAt(lineEnd - 1) == Byte.CloseParenthesis;
}

/** Whether unwrapped lines end with one of only white space, which the general parser keeps out of the text. */
export function endsInBlankLine(lines: Lines): bool {
  let at = lines.textEnd;
  while (at > lines.text && (byteAt(at - 1) == Byte.Space || byteAt(at - 1) == Byte.Tab)) at--;
  return at == lines.text || byteAt(at - 1) == Byte.Newline;
}

/** Leaves only the lines' own text between `text` and `textEnd`. Mostly there is nothing else, and no copy is made. */
export function unwrap(lines: Lines): void {
  if (lines.count == 1 || (lines.text == lines.start && !lines.hasReturn)) return;
  let target = UNWRAPPED;
  for (let line = lines.start; line < lines.textEnd;) {
    const text = skipPrefix(line);
    const textEnd = findEither(text, lines.textEnd, Byte.Return, Byte.Newline);
    memory.copy(target, text, textEnd - text);
    target += textEnd - text;
    store<u8>(target++, Byte.Newline);
    line = textEnd + (byteAt(textEnd) == Byte.Return ? 2 : 1);
  }
  store<u8>(target, 0);
  lines.text = UNWRAPPED;
  lines.textEnd = target - 1;
}
