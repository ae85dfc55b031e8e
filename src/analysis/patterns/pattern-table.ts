import { detach } from '../../model/byte-string';
import type { Traits } from '../../model/event';
import type { Severity } from '../../model/severity';

export interface Pattern {
  /** A hash of the template, so the same in every run and log. A template seen at two severities has one id. */
  readonly id: string;
  readonly template: string;
  readonly severity: Severity;
  /** Where it was first seen. */
  readonly source: string;
  readonly isNoise: boolean;
}

/** Templates of lines that a healthy control plane prints. Each is as narrow as its harmless form. */
const NOISE: readonly RegExp[] = [
  // Starting up.
  /^Skipping API \S+ because it has no resources/,
  /^(FLAG: |Flag \S+ has been deprecated|Golang settings|Adding GroupVersion |quota admission added evaluator)/,
  /^(external host was not specified|Loaded \* (mutating|validating) admission controller|allocated clusterIPs)/,
  /^(Starting|Started) (?!.*\b(fail|error))/,
  /^(Waiting for|wait for) .*caches? to sync|^Caches (are synced|populated)|^Cache is synced/,
  /is not enabled, skipping|^created (PriorityClass|\*)|^all system priority classes are created/,
  /^(unrecognized feature gate|Setting (GA|deprecated) feature gate)/,
  /^Resetting endpoints for master service|^Found stale data, removed previous endpoints/,
  /^Unable to remove old endpoints from kubernetes service: (StorageError: key not found|no master IPs|no API server IP)/,
  /^(Failed to ensure lease exists|while syncing ConfigMap).*namespaces "kube-system" not found/,
  /^(?!.*\[-\]etcd)(?=.*\[-\]\S+ failed: (not finished|.*not started yet)).*check failed/,

  // A caller that went away, or a probe that only opens a connection.
  /addrConn\.createTransport failed .*(operation was canceled|context canceled|use of closed network connection)/,
  /^retrying of unary invoker failed.*code = Canceled/,
  /^(apiserver received an error that is not an \S+ .*)?context canceled$/,
  /TLS handshake error from .*: EOF$/,

  // Routine for controllers, which retry.
  /the object has been modified; please apply your changes/,
  /unable to create new content in namespace \* because it is being terminated/,
  /^The watchlist request ended with an error, falling back/,

  /informer cache is out of date|^Error syncing endpoint(s| slices) for service.*(retrying|not found)/,
  /StorageError: invalid object, Code: \*.*Precondition failed|^object passed to \S+ that is not expected/,
  /^Error getting keys.*Too large resource version|^watch chan error: .*required revision has been compacted/,
  /^no RequestInfo found in the context|^Error removing old endpoints from kubernetes service: no API server IP/,
  /duplicate metrics collector registration attempted|^Failed to update statusUpdateNeeded field/,

  /watch (of \* )?ended with.*(too old resource version|resourceVersion for the provided watch is too old|very short watch)/,
  /^\[SHOULD NOT HAPPEN\] failed to update managedFields|^initial monitor sync has error/,
  /^failed to (revoke|apply request).*lease not found|failed to revoke \* \("lease not found|required revision has been compacted$/,
  /grpc: Server\.processUnaryRPC failed to write status|^(stopping|stopped) (in)?secure grpc server|^check file permission/,

  // These follow the line that gives the reason.
  /^(Will retry updating lease|failed to update lease using latest lease)/,

  // Admission doing its job.
  /^rejected by webhook /,

  // A response, or a stream of exec, logs or a watch, that its client closed.
  /^apiserver (was unable to write a|received an error).*(http2: stream closed|client disconnected|broken pipe)$/,
  /^(Error on socket receive|Error proxying data from|error encountered while streaming results|error copying from|unable to encode watch object).*(closed|broken pipe|connection reset|EOF|client disconnected)/i,
  /^rejected connection.*(EOF|connection reset by peer)|failed to (receive|send) (watch|lease keepalive) .* gRPC stream/,

  // A kubelet that asks about what has just gone, or that runs where it cannot measure everything.
  /^(ContainerStatus|RemoveContainer|StopContainer|DeleteContainer).*(NotFound|not found|No such container|already in progress)/,
  /^Failed creating a mirror pod.*already exists|^Failed to get system container stats|^Eviction manager: failed to construct signal/,
  /^Image garbage collection failed once|^Skipping pod synchronization.*(not have completed yet|has yet to be successful)/i,
  /unable to find data in memory cache|^Unable to read config path|^Failed to get the info of the filesystem|invalid capacity \* on image filesystem/i,
  /^Nameserver limits (were )?exceeded|^Eviction manager: failed to (get HasDedicatedImageFs|check if we have separate container filesystem)/,
  /^(RemoveStaleState|Failed to get RSS|Failed to update stats for container|Partial failure issuing cadvisor|Unable to fetch (container|pod) log stats)/,
  /^(Failed to (create existing container|process watch event|create summary reader|get (container|cgroup) stats)|failed to collect filesystem stats|Error while processing event)/i,
  /^(Unable to (get|create|retrieve) .*(stats|cpu|network)|Failed to (reset|clear) quota|while getting AWS credentials|Error getting the current node from lister)/i,
  /^Kube-proxy configuration may be incomplete|nfacct|^Error cleaning up nftables rules/,

  // The controller manager and etcd starting up.
  /^Error initializing dynamic plugin prober/,
  /no cloud provider provided|^Flexvolume plugin directory|^resyncPeriod \* is smaller/,
  /^(Skipping "\*"|"\*" is disabled)$/,
  /^(simple token is not cryptographically signed|unrecognized environment variable)/,
];

export const MAX_PATTERNS = 30_000;

/** Routine lines get only a part of the table, so that they cannot crowd out a fault that comes late in the log. */
const MAX_ROUTINE_PATTERNS = 10_000;

/** A line of code that has made this many templates prints names that masking does not recognise. */
const MAX_PER_CALL_SITE = 200;

/** JSON logs give warnings no level, so the wording counts too. */
const NOT_ROUTINE = /fail|error|unable|timeout|^Version: |^Serving securely|shut|^Trace /i;

/** Numbers the patterns of a log, and keeps them few. */
export class PatternTable {
  readonly all: Pattern[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly countsByCallSite = new Map<string, number>();

  numberOf(template: string, traits: Traits): number {
    return this.numbers.get(keyOf(template, traits)) ?? this.add(this.withinLimits(template, traits), traits);
  }

  private withinLimits(template: string, { severity, source, line, isRequest }: Traits): string {
    const isRoutine = severity === 'info' && !isRequest && !NOT_ROUTINE.test(template);
    if (this.all.length >= (isRoutine ? MAX_ROUTINE_PATTERNS : MAX_PATTERNS)) return `(other ${severity} messages)`;
    if (!isRoutine || source === '') return template;
    const callSite = `${source}:${line}`;
    const count = (this.countsByCallSite.get(callSite) ?? 0) + 1;
    this.countsByCallSite.set(callSite, count);
    return count > MAX_PER_CALL_SITE ? `(other messages from ${source})` : template;
  }

  private add(template: string, traits: Traits): number {
    const key = keyOf(template, traits);
    if (!this.numbers.has(key)) {
      const { severity, source } = traits;
      const isNoise = severity !== 'fatal' && NOISE.some((noise) => noise.test(template));
      this.numbers.set(detach(key), this.all.length);
      this.all.push({ id: idOf(template), template: detach(template), severity, source, isNoise });
    }
    return this.numbers.get(key)!;
  }
}

function keyOf(template: string, { severity }: Traits): string {
  return severity + template;
}

/** Eight base-36 digits. Letter case is ignored, because a move to structured logging often changes only that. */
export function idOf(template: string): string {
  const text = template.toLowerCase();
  const half = (multiplier: number): string => {
    let hash = text.length;
    for (let index = 0; index < text.length; index++) {
      hash = Math.imul(hash ^ text.charCodeAt(index), multiplier);
      hash ^= hash >>> 15;
    }
    return ((hash >>> 0) % 36 ** 4).toString(36).padStart(4, '0');
  };
  return half(0x85ebca6b) + half(0x9e3779b1);
}
