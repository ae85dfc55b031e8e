import { decodeUtf8 } from '../../model/byte-string';
import { formatOf } from '../formats';
import { klogMessage } from '../formats/klog';
import { idOfTraceHeader } from '../formats/trace';
import { asObject, asString, printJson, stringAt, valueAt, type JsonObject } from '../syntax/json';
import { severityOfLevel } from '../syntax/levels';
import { isStackLine } from '../syntax/stacks';
import { DATE_TIME, readStamp, stampOfValue, type Stamp } from '../time/stamp';
import { entryOf, EXAMPLE, streamName, withoutNewline, writerOfPipe, type Envelope, type Heading } from './envelope';

// The log services of managed control planes, as their commands and consoles export them.

const TAIL_PREFIX = new RegExp(`^${DATE_TIME} (\\w[\\w./#$[\\]-]{0,511})(?: |$)`);
const CLOUDWATCH_KEYS = new Set(
  'timestamp message ingestionTime logStreamName eventId id @timestamp @message @logStream @log @ptr'.split(' '),
);

/** `aws logs tail`. */
export const awsTail: Envelope = {
  name: 'aws-tail',
  examples: [`2026-05-09T16:49:05.636000+00:00 kube-apiserver-0f3a9c ${EXAMPLE}`],
  lead: /\d/,
  unwrap(line) {
    const prefix = TAIL_PREFIX.exec(line);
    if (!prefix) return undefined;
    return { text: line.slice(prefix[0].length), stream: prefix[1], stamp: readStamp(line), guess: prefix[1] };
  },
};

/** One entry of CloudWatch's JSON. A program's own JSON may have the same two keys, but it has others too. */
export const cloudWatch: Envelope = {
  name: 'cloudwatch',
  examples: [
    `{"logStreamName":"kube-apiserver-0f3a9c","timestamp":1778345345636,"message":"${EXAMPLE}"}`,
    `{"@timestamp":"2026-05-09 16:49:05.636","@message":"${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('message":') && line.includes('timestamp":') ? entryOf(line) : undefined;
    const message = asString(entry?.message ?? entry?.['@message']);
    if (!entry || message === undefined || !Object.keys(entry).every((key) => CLOUDWATCH_KEYS.has(key)))
      return undefined;
    const stamp = stampOfValue(entry.timestamp ?? entry['@timestamp']);
    return {
      text: withoutNewline(message),
      stream: asString(entry.logStreamName ?? entry['@logStream']),
      stamp: stamp && inUtc(stamp),
    };
  },
};

/** Logs Insights exports UTC without saying so. */
const inUtc = ({ time }: Stamp): Stamp => ({ time, lacks: 'nothing' });

/** Diagnostics as AKS sends them to storage or an event hub, and the rows of Log Analytics' two tables for them. */
export const azure: Envelope = {
  name: 'azure',
  examples: [
    `{"category":"kube-apiserver","properties":{"log":"${EXAMPLE}\\n","stream":"stderr","pod":"api-1"},"time":"2026-05-09T16:49:05.6368Z"}`,
    `{"TimeGenerated":"2026-05-09T16:49:05.6368Z","Category":"kube-apiserver","pod_s":"api-1","log_s":"${EXAMPLE}"}`,
    `{"TimeGenerated":"2026-05-09T16:49:05.6368Z","Category":"kube-apiserver","PodName":"api-1","Message":"${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = /"(?:category|TimeGenerated|log_s|PodName)":/.test(line) ? entryOf(line) : undefined;
    const text = entry && stringAt(entry, 'properties.log', 'log_s', 'Message');
    if (!entry || text === undefined) return undefined;
    const stamp = stampOfValue(entry.time ?? entry.TimeGenerated);
    return {
      text: withoutNewline(text),
      stream: stringAt(entry, 'properties.pod', 'pod_s', 'PodName', 'category', 'Category'),
      stamp: stamp && inUtc(stamp),
      writer: writerOfPipe(valueAt(entry, 'properties.stream', 'stream_s', 'Stream')),
    };
  },
};

/** An entry of Google Cloud Logging. Its Kubernetes audit entries are a format, `audit-cloud`. */
export const googleCloud: Envelope = {
  name: 'google-cloud',
  examples: [
    `{"severity":"ERROR","textPayload":"${EXAMPLE}","timestamp":"2026-05-09T16:49:05.6368Z"}`,
    `{"jsonPayload":{"MESSAGE":"${EXAMPLE}","SYSLOG_IDENTIFIER":"kubelet"},"timestamp":"2026-05-09T16:49:05.6368Z"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = /"(?:text|json)Payload/.test(line) ? entryOf(line) : undefined;
    if (!entry) return undefined;
    const label = (key: string): unknown => valueAt(entry, `resource.labels.${key}`);
    const stream = streamName(
      label('component_location') ?? label('pod_name') ?? label('node_name'),
      label('component_name') ?? label('container_name') ?? valueAt(entry, 'jsonPayload.SYSLOG_IDENTIFIER'),
    );
    const stamp = stampOfValue(entry.timestamp);
    // The severity of a text entry says only which pipe it came from.
    const whole = stringAt(entry, 'textPayload', 'jsonPayload.MESSAGE');
    const heading = whole !== undefined && !valueAt(entry, 'sourceLocation.file') ? undefined : headingOf(entry);
    const payload = asObject(entry.jsonPayload);
    const hasOwnKeys =
      payload && !heading?.source && Object.keys(payload).some((key) => key !== 'message' && key !== 'pid');
    const message = whole ?? (hasOwnKeys ? undefined : stringAt(entry, 'jsonPayload.message'));
    if (message === undefined) return payload && { text: printJson(payload) ?? '', stream, stamp, heading };
    const text = withoutNewline(message);
    if (!heading || !startsMessage(text)) return { text, stream, stamp };
    // The agent takes the outer quotes off a structured message that ends with a quoted value.
    return { text: /^[^"\n]*" [\w.-]+=/.test(text) ? `"${text}` : text, stream, stamp, heading, format: klogMessage };
  },
};

function headingOf(entry: JsonObject): Heading {
  const file = stringAt(entry, 'sourceLocation.file') ?? '';
  return {
    severity: severityOfLevel(entry.severity) ?? 'info',
    source: decodeUtf8(file.slice(file.lastIndexOf('/') + 1)),
    line: Number(/^\d{1,9}$/.exec(String(valueAt(entry, 'sourceLocation.line')))?.[0] ?? 0),
  };
}

/** The further lines of a trace or a stack are entries of their own. */
function startsMessage(text: string): boolean {
  return idOfTraceHeader(text, 0) !== undefined || (formatOf(text) === undefined && !isStackLine(text));
}
