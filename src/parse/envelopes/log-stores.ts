import { asObject, asString, parseObjectBytes, type JsonObject } from '../syntax/json';
import { DATE_TIME, readStamp, stampOfValue, type Stamp } from '../time/stamp';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

// The services that collect logs, as their exports and commands give them back.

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
    const entry = line.includes('message":') && line.includes('timestamp":') ? parseObjectBytes(line) : undefined;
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

const LABEL = /(\w{1,99})="((?:[^"\\]|\\.){0,999})"/g;
/** logcli pads the labels to one width, and trims each line. */
const LOKI_PREFIX = new RegExp(`^${DATE_TIME} (\\{(?:${LABEL.source}(?:, )?){0,99}\\})(?: +|$)`);

/** Other labels, such as the level, differ between the lines of one record. */
function streamOfLabels(labels: JsonObject): string {
  if (labels.pod !== undefined) return streamName(labels.pod, labels.container);
  return streamName(
    labels.instance ?? labels.host ?? labels.hostname ?? labels.node ?? labels.node_name,
    labels.container ?? labels.unit ?? labels.component ?? labels.app ?? labels.filename ?? labels.job,
  );
}

/** The default output of Loki's `logcli query`. */
export const loki: Envelope = {
  name: 'loki',
  examples: [`2026-05-09T16:49:05Z {container="api", pod="api-1"}   ${EXAMPLE}`, `2026-05-09T16:49:05Z {} ${EXAMPLE}`],
  lead: /\d/,
  unwrap(line) {
    const prefix = LOKI_PREFIX.exec(line);
    if (!prefix) return undefined;
    const labels = Object.fromEntries([...prefix[1]!.matchAll(LABEL)].map(([, key, value]) => [key, value]));
    return { text: line.slice(prefix[0].length), stream: streamOfLabels(labels), stamp: readStamp(line) };
  },
};

/** `logcli query --output=jsonl`. */
export const lokiJson: Envelope = {
  name: 'loki-json',
  examples: [`{"labels":{"pod":"api-1"},"line":"${EXAMPLE}","timestamp":"2026-05-09T16:49:05.6368Z"}`],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"line":') ? parseObjectBytes(line) : undefined;
    if (typeof entry?.line !== 'string' || entry.timestamp === undefined || 'level' in entry) return undefined;
    const stream = streamOfLabels(asObject(entry.labels) ?? {});
    return { text: withoutNewline(entry.line), stream, stamp: stampOfValue(entry.timestamp) };
  },
};

const HAS_TEXT = /"(?:@?message|textPayload|log)": ?"/;
const TEXT_PATHS = ['message', '@message', 'textPayload', 'log', 'jsonPayload.message', '_source.message'];
const TIME_PATHS = ['@timestamp', 'timestamp', 'time', '_source.@timestamp'];
const POD_PATHS = ['kubernetes.pod_name', 'kubernetes.pod.name', 'resource.labels.pod_name'];
const CONTAINER_PATHS = ['kubernetes.container_name', 'kubernetes.container.name', 'resource.labels.container_name'];

/** A log store's JSON record of a line, as Elasticsearch and Google Cloud Logging export it. */
export const shipped: Envelope = {
  name: 'shipped',
  examples: [
    `{"@timestamp":"2026-05-09T16:49:05.636Z","message":"${EXAMPLE}","kubernetes":{"pod":{"name":"api-1"}}}`,
    `{"severity":"ERROR","textPayload":"${EXAMPLE}","timestamp":"2026-05-09T16:49:05.6368Z"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = HAS_TEXT.test(line) ? parseObjectBytes(line) : undefined;
    const text = entry && firstString(entry, TEXT_PATHS);
    if (!entry || text === undefined) return undefined;
    const stream = streamName(firstString(entry, POD_PATHS), firstString(entry, CONTAINER_PATHS));
    const stamp = stampOfValue(firstString(entry, TIME_PATHS) ?? entry.timestamp);
    // A program's own JSON has the same keys.
    return { text: withoutNewline(text), stream, stamp, guess: `shipped ${stream}` };
  },
};

/** A path's dots may be nesting, or part of one key. */
function firstString(entry: JsonObject, paths: readonly string[]): string | undefined {
  return paths
    .map((path) => entry[path] ?? path.split('.').reduce<unknown>((value, key) => asObject(value)?.[key], entry))
    .find((value) => typeof value === 'string');
}
