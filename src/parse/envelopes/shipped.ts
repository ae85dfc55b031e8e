import { asObject, parseObjectBytes, type JsonObject } from '../syntax/json';
import { stampOfValue } from '../syntax/stamp';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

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
