import { parseObjectBytes } from '../syntax/json';
import { EXAMPLE, streamName, withoutNewline, type Envelope } from './envelope';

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

export const sternJson: Envelope = {
  name: 'stern-json',
  examples: [
    `{"message":"${EXAMPLE}","nodeName":"cp-1","namespace":"kube-system","podName":"api-1","containerName":"api"}`,
  ],
  lead: /\{/,
  unwrap(line) {
    const entry = line.includes('"podName":') ? parseObjectBytes(line) : undefined;
    if (typeof entry?.message !== 'string' || entry.containerName === undefined || 'level' in entry) return undefined;
    return {
      text: withoutNewline(entry.message),
      stream: streamName(entry.namespace, entry.podName, entry.containerName),
    };
  },
};
