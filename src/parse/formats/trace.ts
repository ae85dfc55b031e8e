import type { EventDetails, ParsedEvent } from '../../model/event';
import { MILLISECOND, nearestZone, type Micros } from '../../model/time';
import type { Trace, TraceStep } from '../../model/trace';
import { type ParseContext, traceCut } from '../context';
import { readRequest, type Request, resourceOfName, type Subject } from '../kubernetes/request';
import { subjectOfKey } from '../kubernetes/subject';
import type { Format } from './format';
import { readTrace } from './trace-block';

// A trace is a message within klog's text or JSON. trace-block.ts reads its lines; this file makes an event of them.

const HEADER = /Trace(?:\[(\d{1,20})\]:)? "/y;
const BODY_LINE = /^Trace\[(\d{1,20})\]: +(?:---|\[)/;
const END_LINE = /\] END\s*$/;

/** The id of the trace whose header starts at `at`. Kubernetes 1.7 and earlier print none, which gives ''. */
export function idOfTraceHeader(text: string, at: number): string | undefined {
  if (text[at] !== 'T') return undefined;
  HEADER.lastIndex = at;
  const header = HEADER.exec(text);
  if (!header) return undefined;
  return header[1] ?? (text.includes('" (started ', at) ? '' : undefined);
}

/** The id on a line that holds a trace's step, span or END. */
export function idOfTraceLine(line: string): string | undefined {
  return BODY_LINE.exec(line)?.[1];
}

/** Before Kubernetes 1.19, END is left out when little time passed after the last step. */
export function mayLackEnd(header: string): boolean {
  return header.includes(' (started');
}

export function endsTrace(line: string): boolean {
  return END_LINE.test(line);
}

/** The traces of the REST handlers, with the method that each serves. Through 1.15 the path follows the name. */
const HANDLER = /^(Get|List|Create|Update|Patch|Delete)(?: (\/\S*))?$/;
const METHODS: Readonly<Record<string, string>> = { List: 'GET', Create: 'POST', Update: 'PUT' };

/** Fills in an event whose message is a trace. Returns the trace's end on the log's own clock, or NaN. */
export function indexTrace(event: ParsedEvent, block: string, context: ParseContext): Micros {
  const { trace, started, offset } = readTrace(block);
  const request = requestOf(trace);
  event.isTrace = true;
  event.durationMs = trace.totalMs;
  event.resource = subjectOf(trace, request).resource;
  if (request) {
    event.isRequest = true;
    event.verb = request.verb;
    event.isLongRunning = request.isLongRunning;
  }
  context.clock.learnDate(started);
  context.clock.zone.learn(offset && nearestZone(offset, 0));
  if (!trace.complete) context.notify(traceCut);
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
    ip: fields.get('client') || undefined,
    webhook: fields.get('webhook') ?? webhookOf(trace.steps),
    auditId: fields.get('audit-id') || undefined,
    trace,
  };
}

/** Of several calls, the one that never completed, or else the first. Only slow calls are printed. */
function webhookOf(steps: readonly TraceStep[]): string | undefined {
  const spans = (items: readonly TraceStep[]): TraceStep[] => items.flatMap((step) => [step, ...spans(step.steps)]);
  const calls = spans(steps).filter(({ fields }) => fields.has('webhook'));
  return (calls.find((call) => call.steps.length === 0) ?? calls[0])?.fields.get('webhook');
}

function uriOf({ operation, fields }: Trace): string | undefined {
  return fields.get('url') ?? HANDLER.exec(operation)?.[2];
}

function requestOf(trace: Trace): Request | undefined {
  // A streamed list is sent as a watch, but its trace ends once the initial objects are written.
  if (trace.operation === 'WatchList') {
    return { ...readRequest('LIST', uriOf(trace) ?? ''), verb: 'list', isLongRunning: false };
  }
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

const traceId = (line: string): string | undefined => idOfTraceLine(line) ?? idOfTraceHeader(line, 0);

/** A trace without a klog header: the log starts in its middle, or was written with `--skip_headers`. */
export const traceTail: Format = {
  name: 'trace',
  examples: ['Trace[42]: ---"About to write a response" 831ms (16:49:05.636)', 'Trace[42]: [600ms] [149.8ms] END'],
  lead: /T/,
  isDistinctive: true,
  starts: (line) => traceId(line) !== undefined,
  traceId,
  index(event, context) {
    event.time = context.clock.resolve({ time: indexTrace(event, event.text, context), lacks: 'zone' });
  },
  decode: decodeTrace,
};
