import { EXAMPLE, type Envelope } from './envelope';

const PREFIX = /^(\w[\w.@-]{0,199}) {1,199}\|(?: |$)/;
/** Compose numbers the containers that it names itself. */
const NUMBERED = /[a-z][-_]\d+$/;

/** `docker compose logs` and `docker service logs`. */
export const compose: Envelope = {
  name: 'compose',
  examples: [`kube-apiserver-1  | ${EXAMPLE}`, `apiserver | ${EXAMPLE}`],
  lead: /\w/,
  unwrap(line) {
    const prefix = PREFIX.exec(line);
    if (!prefix) return undefined;
    const stream = prefix[1]!;
    return { text: line.slice(prefix[0].length), stream, guess: NUMBERED.test(stream) ? undefined : 'compose' };
  },
};
