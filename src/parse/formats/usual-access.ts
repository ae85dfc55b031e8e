import type { ParsedEvent } from '../../model/event';
import { isLongRunning, readRequest, VERBS } from '../kubernetes/request';

// Nine tenths of a verbose log are access lines of one shape. One expression reads all that loading needs from such a
// line, since in V8 that is several times faster than stepping through it. Whatever is unusual is left to
// access-line.ts, and a property test holds the two to the same answers.

/** How text or JSON spells an access line. Each `before` is the source of an expression that captures nothing. */
export interface Spelling {
  readonly beforeSource: string;
  readonly beforeMethod: string;
  readonly beforeUri: string;
  readonly beforeLatency: string;
  /** Matches the end of the line, which is always as long as the sample. */
  readonly status: RegExp;
  readonly sampleStatus: string;
}

/** A path with nothing to decode. Captures the resource, the slash before a name, and the subresource. */
const PLAIN_PATH =
  /\/api(?:s\/[\w.-]+)?\/\w+\/(?!watch\b|proxy\b)(?:namespaces\/[\w-]+\/(?!status\b|finalize\b))?([a-z]+)(?:(\/)[\w.:-]+(?:\/([a-z]+))?)?(?=[?"])/;
const LATENCY = /(\d+(?:\.\d+)?)(m|\xc2\xb5|)s"/;
const LONGEST_RESOURCE = 63;
const [DOT, ZERO] = [0x2e, 0x30];

/** Makes a function that fills in all but the time. It returns false, with the event untouched, for any other line. */
export function usualAccessReader(spelling: Spelling): (event: ParsedEvent) => boolean {
  const { beforeSource, beforeMethod, beforeUri, beforeLatency, status, sampleStatus } = spelling;
  const shape = new RegExp(
    `^${beforeSource}httplog\\.go:(\\d\\d\\d?)${beforeMethod}([A-Z]+)${beforeUri}` +
      `(?:${PLAIN_PATH.source}|/)[^"\\\\]*${beforeLatency}${LATENCY.source}`,
  );
  const digitsAt = sampleStatus.search(/\d/);

  return (event) => {
    const { text } = event;
    const statusAt = (status.lastIndex = text.length - sampleStatus.length);
    const match = status.test(text) ? shape.exec(text) : null;
    if (match === null) return false;
    indexPath(event, match[2]!, match[3], match[4] !== undefined, match[5]);
    event.isRequest = true;
    event.source = 'httplog.go';
    event.line = readDecimal(match[1]!, 0);
    event.status = readDecimal(text, statusAt + digitsAt);
    const nanoseconds = match[7] === 'm' ? 1e6 : match[7] === '' ? 1e9 : 1e3;
    event.durationMs = Math.round(readDecimal(match[6]!, 0) * nanoseconds) / 1e6;
    return true;
  };
}

function indexPath(event: ParsedEvent, method: string, resource = '', hasName: boolean, subresource?: string): void {
  const verb = VERBS.get(method);
  // For a collection, the verb can depend on the query.
  if (verb !== undefined && resource !== '' && resource.length <= LONGEST_RESOURCE && (hasName || verb === 'create')) {
    event.resource = resource;
    event.verb = verb;
    event.isLongRunning = isLongRunning(verb, subresource);
    return;
  }
  const { text } = event;
  const start = text.indexOf('"/') + 1;
  const request = readRequest(method, text.slice(start, text.indexOf('"', start)));
  event.resource = request.resource;
  event.verb = request.verb;
  event.isLongRunning = request.isLongRunning;
}

/** Reads the digits at `at`, with any fraction. */
export function readDecimal(text: string, at: number): number {
  let value = 0;
  let scale = 0;
  for (; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === DOT) scale = 1;
    else if (code < ZERO || code > ZERO + 9) break;
    else {
      value = value * 10 + (code - ZERO);
      scale *= 10;
    }
  }
  return scale > 1 ? value / scale : value;
}
