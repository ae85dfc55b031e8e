import { asObject, stringAt, valueAt, type JsonObject } from '../syntax/json';
import { severityOfLevel } from '../syntax/levels';
import { DATE_TIME, readStamp, stampOfValue } from '../time/stamp';
import { entryOf, EXAMPLE, streamName, withoutNewline, writerOfPipe, type Envelope } from './envelope';

// Log shippers, and the stores that one runs oneself.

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
    const entry = line.includes('"line":') ? entryOf(line) : undefined;
    if (typeof entry?.line !== 'string' || entry.timestamp === undefined || 'level' in entry) return undefined;
    const stream = streamOfLabels(asObject(entry.labels) ?? {});
    return { text: withoutNewline(entry.line), stream, stamp: stampOfValue(entry.timestamp) };
  },
};

const HAS_TEXT = /"(?:@?message|log)": ?"/;
const TIME_PATHS = ['@timestamp', 'timestamp', 'time', 'date'];
const POD_PATHS = ['kubernetes.pod_name', 'kubernetes.pod.name'];
const CONTAINER_PATHS = ['kubernetes.container_name', 'kubernetes.container.name'];

/** A shipper's record of a line, as Fluent Bit, Fluentd and Filebeat make it, and a row of a CSV export. */
export const shipped: Envelope = {
  name: 'shipped',
  examples: [
    `{"date":1778345345.6368,"stream":"stderr","logtag":"F","log":"${EXAMPLE}"}`,
    `{"time":"2026-05-09T16:49:05.6368Z","stream":"stderr","log":"${EXAMPLE}","kubernetes":{"pod_name":"api-1"}}`,
    `{"@timestamp":"2026-05-09T16:49:05.636Z","message":"${EXAMPLE}","kubernetes":{"pod":{"name":"api-1"}}}`,
    `{"_index":"logs","_source":{"@timestamp":"2026-05-09T16:49:05.636Z","message":"${EXAMPLE}"}}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const document = HAS_TEXT.test(line) ? entryOf(line) : undefined;
    const entry = asObject(document?._source) ?? document;
    const text = entry && stringAt(entry, 'log', 'message', '@message');
    if (!entry || text === undefined) return undefined;
    const stream =
      streamName(stringAt(entry, ...POD_PATHS), stringAt(entry, ...CONTAINER_PATHS)) || streamName(entry.stream_name);
    const tag = entry.logtag ?? entry._p;
    const isContainerLine = tag !== undefined || ('log' in entry && /^std(?:out|err)$/.test(String(entry.stream)));
    const severity = severityOfLevel(entry.level);
    return {
      text: withoutNewline(text),
      stream,
      stamp: stampOfValue(valueAt(entry, ...TIME_PATHS)),
      writer: writerOfPipe(entry.stream),
      isPartial: tag === undefined ? undefined : tag === 'P',
      heading: severity && { severity },
      // A program's own JSON has the same keys.
      guess: isContainerLine ? undefined : `shipped ${stream}`,
    };
  },
};

const FLUENT_FILE = new RegExp(
  `^(?:[\\w.*/-]{1,300}: \\[[\\d.]{10,20}, (?=\\{.*\\}\\]$)|${DATE_TIME}\\t[\\w.*/-]{1,300}\\t(?=\\{"))`,
);

/** The file outputs of Fluent Bit and Fluentd put a tag and a time beside each record. */
export const fluentFile: Envelope = {
  name: 'fluent-file',
  examples: [
    `kube.api: [1778345345.636800000, {"log":"${EXAMPLE}"}]`,
    `2026-05-09T16:49:05+00:00\tkube.api\t{"log":"${EXAMPLE}"}`,
  ],
  lead: /\w/,
  unwrap(line) {
    const prefix = FLUENT_FILE.exec(line)?.[0];
    if (prefix === undefined) return undefined;
    const stamp = readStamp(prefix) ?? stampOfValue(/\[([\d.]+)/.exec(prefix)?.[1]);
    return { text: line.slice(prefix.length).replace(/\]$/, ''), stamp };
  },
};
