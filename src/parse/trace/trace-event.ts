import type { EventDetails, ParsedEvent } from '../../model/event';
import { MILLISECOND, type Micros } from '../../model/time';
import type { Trace } from '../../model/trace';
import type { Reading } from '../formats/format';
import { readRequest, type Request } from '../kubernetes/request';
import { resourceOfName, type Subject } from '../kubernetes/resource-names';
import { subjectOfKey } from '../kubernetes/storage-key';
import { traceCut } from '../notices';
import { readTrace } from './read-trace';

/** The traces of the REST handlers, with the method that each serves. Through 1.15 the path follows the name. */
const HANDLER = /^(Get|List|Create|Update|Patch|Delete)(?: (\/\S*))?$/;
const METHODS: Readonly<Record<string, string>> = { List: 'GET', Create: 'POST', Update: 'PUT' };

/** Fills in an event whose message is a trace. Returns the trace's end on the log's own clock, or NaN. */
export function indexTrace(event: ParsedEvent, block: string, reading: Reading): Micros {
  const { trace, started } = readTrace(block);
  const request = requestOf(trace);
  event.isTrace = true;
  event.durationMs = trace.totalMs;
  event.resource = subjectOf(trace, request).resource;
  if (request) {
    event.isRequest = true;
    event.verb = request.verb;
    event.isLongRunning = request.isLongRunning;
  }
  reading.clock.learnDate(started);
  if (!trace.complete) reading.notify(traceCut);
  return started + Math.round(trace.totalMs * MILLISECOND);
}

export function decodeTrace(block: string): EventDetails {
  const { trace, headline } = readTrace(block);
  const { fields } = trace;
  const request = requestOf(trace);
  const { namespace, name } = subjectOf(trace, request);
  return {
    message: headline,
    fields,
    namespace: namespace ?? (fields.get('namespace') || undefined),
    name: name ?? ((request && fields.get('name')) || undefined),
    subresource: request?.subresource ?? (fields.get('subresource') || undefined),
    uri: uriOf(trace),
    agent: fields.get('user-agent'),
    client: fields.get('client'),
    auditId: fields.get('audit-id') || undefined,
    trace,
  };
}

function uriOf({ operation, fields }: Trace): string | undefined {
  return fields.get('url') ?? HANDLER.exec(operation)?.[2];
}

function requestOf(trace: Trace): Request | undefined {
  const handler = HANDLER.exec(trace.operation)?.[1];
  if (handler === undefined) return undefined;
  const method = trace.fields.get('verb') === 'WATCH' ? 'WATCH' : (METHODS[handler] ?? handler.toUpperCase());
  const request = readRequest(method, uriOf(trace) ?? '');
  return request.resource === '' ? { ...request, verb: handler.toLowerCase() } : request;
}

function subjectOf({ operation, fields }: Trace, request: Request | undefined): Subject {
  const addressed = request ?? readRequest('', fields.get('url') ?? '');
  if (addressed.resource !== '') return addressed;
  const key = fields.get('key') ?? /etcd3?: (\/\S*)/.exec(operation)?.[1];
  const stored = key ? subjectOfKey(key) : undefined;
  const type = fields.get('type') ?? /\*\w+\.\w+/.exec(operation)?.[0];
  const resource = resourceOfName(fields.get('resource') ?? '') || stored?.resource || resourceOfName(type ?? '');
  return { ...stored, resource };
}
