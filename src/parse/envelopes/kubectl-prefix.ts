import { EXAMPLE, type Envelope } from './envelope';

const PREFIX = /^\[pod\/([^\s\]]{1,400})\](?: |$)/;

/** `kubectl logs --prefix`. */
export const kubectlPrefix: Envelope = {
  name: 'kubectl-prefix',
  examples: [`[pod/kube-apiserver-cp-1/kube-apiserver] ${EXAMPLE}`],
  lead: /\[/,
  unwrap(line) {
    const prefix = PREFIX.exec(line);
    return prefix ? { text: line.slice(prefix[0].length), stream: prefix[1] } : undefined;
  },
};
