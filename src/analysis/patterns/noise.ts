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

  // The controller manager and etcd starting up.
  /no cloud provider provided|^Flexvolume plugin directory|^resyncPeriod \* is smaller/,
  /^(Skipping "\*"|"\*" is disabled)$/,
  /^(simple token is not cryptographically signed|unrecognized environment variable)/,
];

export function isNoiseTemplate(template: string): boolean {
  return NOISE.some((noise) => noise.test(template));
}
