import { asString, printJson } from '../syntax/json';
import { DATE_TIME, readStamp } from '../time/stamp';
import { entryOf, EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

// The commands that fetch the logs of containers.

const TIMESTAMP_PREFIX = new RegExp(`^${DATE_TIME}(?: |$)`);

/** `kubectl logs --timestamps`, and the same option of docker, compose, stern and others. */
export const timestamp: Envelope = {
  name: 'timestamp',
  examples: [`2026-05-09T16:49:05.636800000Z ${EXAMPLE}`, `2026-05-09T16:49:05 ${EXAMPLE}`],
  lead: /\d/,
  unwrap(line) {
    const prefix = TIMESTAMP_PREFIX.exec(line);
    return prefix ? { text: line.slice(prefix[0].length), stamp: readStamp(line) } : undefined;
  },
};

const POD_PREFIX = /^\[pod\/([^\s\]]{1,400})\](?: |$)/;

/** `kubectl logs --prefix`. */
export const kubectlPrefix: Envelope = {
  name: 'kubectl-prefix',
  examples: [`[pod/kube-apiserver-cp-1/kube-apiserver] ${EXAMPLE}`],
  lead: /\[/,
  unwrap(line) {
    const prefix = POD_PREFIX.exec(line);
    return prefix ? { text: line.slice(prefix[0].length), stream: prefix[1] } : undefined;
  },
};

const COMPOSE_PREFIX = /^(\w[\w.@-]{0,199}) {1,199}\|(?: |$)/;
/** Compose numbers the containers that it names itself. */
const NUMBERED = /[a-z][-_]\d+$/;

/** `docker compose logs` and `docker service logs`. */
export const compose: Envelope = {
  name: 'compose',
  examples: [`kube-apiserver-1  | ${EXAMPLE}`, `apiserver | ${EXAMPLE}`],
  lead: /\w/,
  unwrap(line) {
    const prefix = COMPOSE_PREFIX.exec(line);
    if (!prefix) return undefined;
    const stream = prefix[1]!;
    return { text: line.slice(prefix[0].length), stream, guess: NUMBERED.test(stream) ? undefined : 'compose' };
  },
};

const NAME = '[a-z\\d][a-z\\d.-]{0,252}';
const SHORT_TIME = '(?: \\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d)?';

/** Nothing marks the end of stern's prefix, which is a pod and a container, perhaps after a namespace. */
function sternWith(name: string, words: number, example: string): Envelope {
  const pattern = new RegExp(`^((?:${NAME} ){${words - 1}}${NAME})${SHORT_TIME}(?: |$)`);
  return {
    name,
    examples: [`${example} ${EXAMPLE}`, `${example} 05-09 16:49:05 ${EXAMPLE}`],
    lead: /[a-z\d]/,
    unwrap(line) {
      const prefix = pattern.exec(line);
      if (!prefix) return undefined;
      const stream = prefix[1]!.replaceAll(' ', '/');
      // Plain words may be the start of a sentence, so they prove nothing about other lines.
      return { text: line.slice(prefix[0].length), stream, guess: stream.includes('-') ? name : stream };
    },
  };
}

export const stern = sternWith('stern', 2, 'kube-apiserver-cp-1 kube-apiserver');

export const sternNamespaces = sternWith('stern-namespaces', 3, 'kube-system kube-apiserver-cp-1 kube-apiserver');

const STERN_KEYS = new Set(
  'message namespace pod container podName containerName nodeName labels annotations'.split(' '),
);

/** `-o json`, and `-o extjson`, which has shorter keys and leaves a message that is JSON unquoted. */
export const sternJson: Envelope = {
  name: 'stern-json',
  examples: [
    `{"message":"${EXAMPLE}","nodeName":"cp-1","namespace":"kube-system","podName":"api-1","containerName":"api"}`,
    `{"pod": "api-1", "container": "kube-apiserver", "message": "${EXAMPLE}"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"message":') && line.includes('"container') ? entryOf(line) : undefined;
    if (entry?.message === undefined || (entry.pod ?? entry.podName) === undefined) return undefined;
    const isStern =
      entry.containerName === undefined ? Object.keys(entry).every((key) => STERN_KEYS.has(key)) : !('level' in entry);
    if (!isStern) return undefined;
    return {
      text: withoutNewline(asString(entry.message) ?? printJson(entry.message) ?? ''),
      stream: streamName(entry.namespace, entry.podName ?? entry.pod, entry.containerName ?? entry.container),
    };
  },
};

const TALOS_PREFIX =
  /^(?:(\d{1,3}(?:\.\d{1,3}){3}|[\da-f]{1,4}(?::[\da-f]{0,4}){1,7}:[\da-f]{1,4})|([a-z][a-z\d.-]{0,252})):(?: |$)/;

/** `talosctl logs` names the node as the user did: by its address, or by a name, which could be any word. */
export const talos: Envelope = {
  name: 'talos',
  examples: [`10.5.0.2: ${EXAMPLE}`, `fd00::5:2: ${EXAMPLE}`, `cp-1.example.com: ${EXAMPLE}`],
  lead: /[a-z\d]/,
  wrapsWholeInput: true,
  unwrap(line) {
    const [prefix, address, name] = TALOS_PREFIX.exec(line) ?? [];
    if (prefix === undefined || /^[\d:]{8}:/.test(prefix)) return undefined;
    return { text: line.slice(prefix.length), stream: address ?? name, guess: name };
  },
};
