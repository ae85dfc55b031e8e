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
  severity: 'error',
  label: 'etcd down',
  title: (_, hits) =>
    `Cannot connect to etcd or another gRPC backend: ${networkCause(typicalHit(hits).pattern.template) ?? 'connection failed'}`,
  advice: 'Check that a server listens at the address in the message, and that its certificates are valid.',
});
