import { asObject, parseObjectBytes, type JsonObject } from '../syntax/json';
import { DATE_TIME, readStamp, stampOfValue } from '../syntax/stamp';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

const LABEL = /(\w{1,99})="((?:[^"\\]|\\.){0,999})"/g;
/** logcli pads the labels to one width, and trims each line. */
const PREFIX = new RegExp(`^${DATE_TIME} (\\{(?:${LABEL.source}(?:, )?){0,99}\\})(?: +|$)`);

/** Other labels, such as the level, differ between the lines of one record. */
function nameOf(labels: JsonObject): string {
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
    const prefix = PREFIX.exec(line);
    if (!prefix) return undefined;
    const labels = Object.fromEntries([...prefix[1]!.matchAll(LABEL)].map(([, key, value]) => [key, value]));
    return { text: line.slice(prefix[0].length), stream: nameOf(labels), stamp: readStamp(line) };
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
    const stream = nameOf(asObject(entry.labels) ?? {});
    return { text: withoutNewline(entry.line), stream, stamp: stampOfValue(entry.timestamp) };
  },
};
