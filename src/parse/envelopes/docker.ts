import { asObject, parseObjectBytes } from '../syntax/json';
import { stampOfValue } from '../syntax/stamp';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

/** Docker's json-file driver, and the records that Fluent Bit and Fluentd make of container logs. */
export const docker: Envelope = {
  name: 'docker',
  examples: [
    `{"log":"${EXAMPLE}\\n","stream":"stderr","time":"2026-05-09T16:49:05.6368Z"}`,
    `{"time":"2026-05-09T16:49:05.6368Z","stream":"stderr","log":"${EXAMPLE}","kubernetes":{"pod_name":"api-1"}}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"log":') ? parseObjectBytes(line) : undefined;
    if (typeof entry?.log !== 'string' || (entry.stream !== 'stdout' && entry.stream !== 'stderr')) return undefined;
    const pod = asObject(entry.kubernetes);
    return {
      text: withoutNewline(entry.log),
      stream: pod && streamName(pod.pod_name, pod.container_name),
      stamp: stampOfValue(entry.time),
      isStdout: entry.stream === 'stdout',
      // A shipper has joined the pieces already, and dropped the newline.
      isPartial: !pod && !entry.log.endsWith('\n'),
    };
  },
};
