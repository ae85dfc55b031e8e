import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import { webhookIn, withoutPort } from '../kubernetes/parties';
import { readRequest } from '../kubernetes/request';
import { readPairs } from '../syntax/pairs';

// The apiserver's record of a finished request. It is a message within klog's text or JSON, not a format of its own.

const STRUCTURED = '"HTTP" ';
const ANY_SPELLING = /(?:"HTTP" )?verb="\w*" URI="|[A-Z]{3,7} \/\S*: \(\d/y;
/** Through Kubernetes 1.17. A stack may stand between the status and the client. */
const PRINTF = /^([A-Z]+) (\S*): \(([^\s)]+)\) (\d+|hijacked)/;

/** Nine tenths of a verbose log. Captures method, URI, latency and status, so that the other pairs need no reading. */
const USUAL = /"HTTP" verb="(\w*)" URI="([^"\\\n]*)" latency="([^"\\\n]*)"[^\n]* resp=(\d\d\d)$/y;

export function indexAccessFields(event: ParsedEvent, fields: Fields): void {
  indexRequest(event, fields.get('verb'), fields.get('URI'), fields.get('latency'), fields.get('resp'));
  event.isLongRunning ||= fields.get('hijacked') === 'true';
}

function indexRequest(event: ParsedEvent, method = '', uri = '', latency = '', status = ''): void {
  const { resource, verb, isLongRunning } = readRequest(method, uri);
  event.isRequest = true;
  event.resource = resource;
  event.verb = verb;
  event.isLongRunning = isLongRunning;
  event.durationMs = parseDuration(latency);
  event.status = /^\d{3}$/.test(status) ? Number(status) : 0;
}

/** False, with the event untouched, if the message at `start` is no access line. */
export function indexAccessLine(event: ParsedEvent, start: number): boolean {
  const { text } = event;
  USUAL.lastIndex = ANY_SPELLING.lastIndex = start;
  const usual = USUAL.exec(text);
  if (usual) {
    indexRequest(event, usual[1], usual[2], usual[3], usual[4]);
    return true;
  }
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
  const ip = withoutPort(fields.get('srcIP') ?? '') || undefined;
  return {
    message,
    fields,
    namespace,
    name,
    subresource,
    uri,
    agent: (fields.get('userAgent') ?? fields.get('UserAgent')) || undefined,
    client: ip,
    ip,
    user: fields.get('user') || undefined,
    webhook: webhookIn(fields.get('addedInfo') ?? message),
    auditId: fields.get('audit-ID') || undefined,
  };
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
