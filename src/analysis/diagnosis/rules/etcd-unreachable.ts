import { networkCause, typicalHit } from '../wording';
import { klog, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const etcdUnreachable = messageRule({
  kind: 'etcd-unreachable',
  summary: 'Connections to etcd fail repeatedly. Cancelled dials are noise.',
  examples: {
    firing: repeated(3, (second) =>
      klog(
        'W',
        second,
        'grpc: addrConn.createTransport failed to connect to {10.0.0.2:2379}. Err: dial tcp 10.0.0.2:2379: connect: connection refused',
      ),
    ),
    quiet: repeated(3, (second) =>
      klog(
        'W',
        second,
        'grpc: addrConn.createTransport failed to connect to {10.0.0.2:2379}. Err: dial tcp 10.0.0.2:2379: operation was canceled',
      ),
    ),
  },
  matches: /addrConn\.createTransport failed/,
  minimum: 3,
  severity: 'warning',
  label: 'etcd down',
  title(message, hits) {
    // The same line is printed for any gRPC backend, such as a KMS plugin.
    const address = /connect to \{\W*(?:Addr\W+)?(?:https?:\/\/)?([^\s",}]+)/.exec(message)?.[1] ?? 'a gRPC backend';
    const cause = networkCause(typicalHit(hits).pattern.template) ?? 'connection failed';
    return `Cannot connect to ${/:23\d9$/.test(address) ? 'etcd at ' : ''}${address}: ${cause}`;
  },
  advice: 'Check that a server listens at the address in the message, and that its certificates are valid.',
});
