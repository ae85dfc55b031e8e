import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import { readRequest } from '../kubernetes/request';
import { readPairs } from '../syntax/pairs';

// The apiserver's record of a finished request. It is a message within klog's text or JSON, not a format of its own.

const STRUCTURED = '"HTTP" ';
const ANY_SPELLING = /(?:"HTTP" )?verb="\w*" URI="|[A-Z]{3,7} \/\S*: \(\d/y;
/** Through Kubernetes 1.17. A stack may stand between the status and the client. */
const PRINTF = /^([A-Z]+) (\S*): \(([^\s)]+)\) (\d+|hijacked)/;

export function indexAccessFields(event: ParsedEvent, fields: Fields): void {
  const { resource, verb, isLongRunning } = readRequest(fields.get('verb') ?? '', fields.get('URI') ?? '');
  event.isRequest = true;
  event.resource = resource;
  event.verb = verb;
  event.isLongRunning = isLongRunning || fields.get('hijacked') === 'true';
  event.durationMs = parseDuration(fields.get('latency') ?? '');
  event.status = /^\d{3}$/.test(fields.get('resp') ?? '') ? Number(fields.get('resp')) : 0;
}

/** False, with the event untouched, if the message at `start` is no access line. */
export function indexAccessLine(event: ParsedEvent, start: number): boolean {
  const { text } = event;
  ANY_SPELLING.lastIndex = start;
  if (!ANY_SPELLING.test(text)) return false;
  const fields = readAccessFields(text.slice(start));
  if (!fields.has('latency')) return false;
  indexAccessFields(event, fields);
  return true;
}

export function decodeAccessLine(body: string): EventDetails {
  return describeAccess(body.startsWith(STRUCTURED) ? 'HTTP' : body, readAccessFields(body));
}

export function describeAccess(message: string, fields: Fields): EventDetails {
  const uri = fields.get('URI');
  const { namespace, name, subresource } = readRequest(fields.get('verb') ?? '', uri ?? '');
  return {
    message,
    fields,
    namespace,
    name,
    subresource,
    uri,
    agent: (fields.get('userAgent') ?? fields.get('UserAgent')) || undefined,
    client: withoutPort(fields.get('srcIP') ?? '') || undefined,
    auditId: fields.get('audit-ID') || undefined,
  };
}

function withoutPort(address: string): string {
  const colon = address.lastIndexOf(':');
  if (address.startsWith('[')) return address.slice(1, address.indexOf(']'));
  return colon < 0 ? address : address.slice(0, colon);
}

/** Gives every spelling the keys of the structured one. */
function readAccessFields(body: string): Fields {
  const isStructured = body.startsWith(STRUCTURED);
  const printf = isStructured ? null : PRINTF.exec(body);
  if (!printf) {
    const { fields, rest } = readPairs(body, isStructured ? STRUCTURED.length : 0);
    return rest.startsWith(': hijacked') ? fields.set('hijacked', 'true') : fields;
  }
  const [whole, verb = '', uri = '', latency = '', status = ''] = printf;
  const fields = new Map([
    ['verb', verb],
    ['URI', uri],
    ['latency', latency],
  ]);
  if (status === 'hijacked') fields.set('hijacked', 'true');
  else fields.set('resp', status);
  const tail = body.slice(Math.max(whole.length, body.lastIndexOf('\n') + 1)).trim();
  const space = tail.lastIndexOf(' ');
  if (tail.startsWith('[') && tail.endsWith(']') && space > 0) {
    fields.set('userAgent', tail.slice(1, space).replace(/^\[(.*)\]$/, '$1'));
    fields.set('srcIP', tail.slice(space + 1, -1));
  }
  return fields;
}
