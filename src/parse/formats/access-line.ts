import type { EventDetails, ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { parseDuration } from '../../text/duration';
import { readRequest } from '../kubernetes/request';
import { readPairs } from '../syntax/pairs';

// The apiserver's record of a finished request. It is a message within klog's text or JSON, not a format of its own.

const STRUCTURED = '"HTTP" ';
/** Nearly every line of a verbose log has this form, so it is read without building its fields. */
const USUAL = /"HTTP" verb="([A-Z]+)" URI="([^"\\]*)" latency="([^"]*)"/y;
const USUAL_END = / resp=\d\d\d$/y;
const ANY_SPELLING = /(?:"HTTP" )?verb="\w*" URI="|[A-Z]{3,7} \/\S*: \(\d/y;
/** Through Kubernetes 1.17. A stack may stand between the status and the client. */
const PRINTF = /^([A-Z]+) (\S*): \(([^\s)]+)\) (\d+|hijacked)/;

export function indexRequest(event: ParsedEvent, method: string, uri: string, latency: string, status: number): void {
  const request = readRequest(method, uri);
  event.isRequest = true;
  event.resource = request.resource;
  event.verb = request.verb;
  event.isLongRunning = request.isLongRunning;
  event.durationMs = parseDuration(latency);
  event.status = status;
}

export function indexAccessFields(event: ParsedEvent, fields: Fields): void {
  const status = /^\d{3}$/.test(fields.get('resp') ?? '') ? Number(fields.get('resp')) : 0;
  indexRequest(event, fields.get('verb') ?? '', fields.get('URI') ?? '', fields.get('latency') ?? '', status);
  if (fields.get('hijacked') === 'true') event.isLongRunning = true;
}

/** False, with the event untouched, if the message at `start` is no access line. */
export function indexAccessLine(event: ParsedEvent, start: number): boolean {
  const { text } = event;
  USUAL.lastIndex = start;
  USUAL_END.lastIndex = text.length - ' resp=200'.length;
  const usual = USUAL_END.test(text) && USUAL.exec(text);
  if (usual) {
    indexRequest(event, usual[1]!, usual[2]!, usual[3]!, Number(text.slice(-3)));
    return true;
  }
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
    client: fields.get('srcIP')?.replace(/^\[|\]?:\d+$/g, '') || undefined,
    auditId: fields.get('audit-ID') || undefined,
  };
}

/** Gives every spelling the keys of the structured one. */
function readAccessFields(body: string): Fields {
  const printf = PRINTF.exec(body);
  if (!printf) {
    const { fields, rest } = readPairs(body, body.startsWith(STRUCTURED) ? STRUCTURED.length : 0);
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
