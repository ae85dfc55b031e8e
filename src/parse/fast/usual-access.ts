import { intern } from '../../model/byte-string';
import type { ParsedEvent } from '../../model/event';
import { isLongRunning, readRequest, VERBS, asResource } from '../kubernetes/request';
import { Byte } from './byte';
import { Cursor, Literal, WordCache } from './cursor';

// Nine tenths of a verbose log are access lines of one shape. Whatever departs from it is left to
// formats/access-line.ts, and a property test holds the two to the same answers.

/** The fixed parts of an access line, around its method, URI, latency and status. */
type Spelling = Readonly<Record<'start' | 'uri' | 'latency' | 'status', Literal>> & { readonly end: string };

const spelling = (start: string, uri: string, latency: string, status: string, end: string): Spelling => ({
  start: new Literal(start),
  uri: new Literal(uri),
  latency: new Literal(latency),
  status: new Literal(status),
  end,
});

export const TEXT_ACCESS = spelling('"HTTP" verb="', '" URI="', '" latency="', ' resp=', '');
export const JSON_ACCESS = spelling('"verb":"', '","URI":"', '","latency":"', ',"resp":', '}');

const CORE_GROUP = new Literal('/api/');
const NAMED_GROUP = new Literal('/apis/');
const NAMESPACES = new Literal('namespaces/');
/** Words that stand where a resource would, and change how the rest of the path is read. */
const NOT_RESOURCES = ['watch', 'proxy', 'status', 'finalize'];

const verbs = new WordCache((method) => VERBS.get(method) ?? '');
const resources = new WordCache((word) => (NOT_RESOURCES.includes(word) ? '' : intern(asResource(word))));
const streams = new WordCache((subresource) => isLongRunning('', subresource));

const LONGEST_USUAL = 4096;
const scratch = new Cursor();

/** The same as `indexUsualAccess`, for an event whose text is not under a cursor. */
export function indexUsualAccessIn(event: ParsedEvent, start: number, parts: Spelling): boolean {
  const { text } = event;
  // One letter turns most other messages away before they are copied.
  if (
    text.length > LONGEST_USUAL ||
    text.charCodeAt(start + 1) !== parts.start.text.charCodeAt(1) ||
    text.includes('\n')
  )
    return false;
  scratch.load(text);
  scratch.at = start;
  return indexUsualAccess(event, scratch, text.length, parts);
}

/** Reads the access line from the cursor to `end`, where the event's text ends. False, with the event untouched, if it is anything else. */
export function indexUsualAccess(event: ParsedEvent, cursor: Cursor, end: number, parts: Spelling): boolean {
  const { bytes } = cursor;
  if (!cursor.skip(parts.start)) return false;
  const methodStart = cursor.at;
  let at = methodStart;
  while (bytes[at]! >= Byte.UpperA && bytes[at]! <= Byte.UpperZ) at++;
  const methodEnd = (cursor.at = at);
  if (!cursor.skip(parts.uri)) return false;

  const uriStart = cursor.at;
  const verb = verbs.get(bytes, methodStart, methodEnd);
  const isPlain = verb !== '' && readPlainPath(cursor, verb);
  at = isPlain ? cursor.at : uriStart;
  for (let byte; (byte = bytes[at]) !== Byte.Quote; at++)
    if (byte === Byte.Backslash || byte === Byte.Newline) return false;
  const uriEnd = (cursor.at = at);
  const durationMs = cursor.skip(parts.latency) ? readLatency(cursor) : -1;
  if (durationMs < 0) return false;

  cursor.at = end - parts.end.length - 3 - parts.status.length;
  const status = cursor.skip(parts.status) ? cursor.integer() : -1;
  if (status < 0 || cursor.at !== end - parts.end.length) return false;
  if (parts.end !== '' && bytes[cursor.at] !== parts.end.charCodeAt(0)) return false;

  const { text } = event;
  const textStart = end - text.length;
  const request = isPlain
    ? plainRequest
    : readRequest(
        text.slice(methodStart - textStart, methodEnd - textStart),
        text.slice(uriStart - textStart, uriEnd - textStart),
      );
  event.isRequest = true;
  event.resource = request.resource;
  event.verb = request.verb;
  event.isLongRunning = request.isLongRunning;
  event.durationMs = durationMs;
  event.status = status;
  return true;
}

/** What `readPlainPath` found last. */
const plainRequest = { resource: '', verb: '', isLongRunning: false };

/** Reads a path with nothing to decode, and whose verb does not depend on its query. */
function readPlainPath(cursor: Cursor, verb: string): boolean {
  const { bytes } = cursor;
  const hasGroup = cursor.skip(NAMED_GROUP) ? skipPart(cursor) : cursor.skip(CORE_GROUP);
  if (!hasGroup || !skipPart(cursor) || (cursor.skip(NAMESPACES) && !skipPart(cursor))) return false;
  let end = endOfPart(bytes, cursor.at);
  const resource = resources.get(bytes, cursor.at, end);
  let isStream = false;
  if (bytes[end] === Byte.Slash) {
    cursor.at = end + 1;
    const hasSubresource = skipPart(cursor);
    end = endOfPart(bytes, cursor.at);
    if (end === cursor.at) return false;
    isStream = hasSubresource && streams.get(bytes, cursor.at, end);
  } else if (verb !== 'create' && verb !== 'watch' && !(verb === 'list' && bytes[end] === Byte.Quote)) return false;
  cursor.at = end;
  plainRequest.resource = resource;
  plainRequest.verb = verb;
  plainRequest.isLongRunning = isStream || isLongRunning(verb, undefined);
  return resource !== '' && (bytes[end] === Byte.Quote || bytes[end] === Byte.Question);
}

/** Moves past a part of the path and the slash after it. */
function skipPart(cursor: Cursor): boolean {
  const end = endOfPart(cursor.bytes, cursor.at);
  if (end === cursor.at || cursor.bytes[end] !== Byte.Slash) return false;
  cursor.at = end + 1;
  return true;
}

function endOfPart(bytes: Buffer, at: number): number {
  for (; ; at++) {
    const byte = bytes[at]!;
    if (byte > Byte.Backslash) continue;
    if (
      byte === Byte.Slash ||
      byte === Byte.Quote ||
      byte === Byte.Question ||
      byte === Byte.Percent ||
      byte === Byte.Backslash ||
      byte === Byte.Newline
    )
      return at;
  }
}

/** In milliseconds, to the nanosecond; -1 unless its one unit is s, ms or µs. */
function readLatency(cursor: Cursor): number {
  const whole = cursor.integer();
  const billionths = whole * 1e9 + cursor.fraction();
  const { bytes, at } = cursor;
  const prefixLength = bytes[at] === Byte.LowerM ? 1 : bytes[at] === 0xc2 && bytes[at + 1] === 0xb5 ? 2 : 0;
  if (whole < 0 || bytes[at + prefixLength] !== Byte.LowerS || bytes[at + prefixLength + 1] !== Byte.Quote) return -1;
  return Math.round(billionths / (prefixLength === 0 ? 1 : prefixLength === 1 ? 1e3 : 1e6)) / 1e6;
}
