import { basename } from 'node:path';
import type { ByteString } from '../model/byte-string';

const DOCUMENT_NAME = /\.(ya?ml|md|html?|xml|[ct]sv|sh|py|go|js|conf|ini|toml|pem|crt|key)(\.gz|\.zst)?$/i;
const LOG_NAME = /(^|[._-])logs?(\.txt)?([.-]\d[\d.T-]*)?(\.gz|\.zst)?$/i;
const KLOG_HEADERS = /[IWEF]\d{4} \d\d:\d\d:\d\d/g;
const TIME = /\d\d:\d\d:\d\d|"(ts|time|timestamp|__REALTIME_TIMESTAMP)":\s*"?\d{10}/;
/** The first lines of `minikube logs` and `kubectl cluster-info dump`, whose logs come much later. */
const BUNDLE_START = /^(\* )?==> .+ <==\r?$|^==== START logs for /m;
const MIN_TIMED_SHARE = 0.25;
const MIN_KLOG_HEADERS = 3;

/** Manifests, tables and scripts, which can be full of times. */
export function isDocumentName(path: string): boolean {
  return DOCUMENT_NAME.test(path);
}

/** Whether a text file that was found in a folder is a log. A file that the user names is never asked. */
export function looksLikeLog(path: string, head: ByteString): boolean {
  if (LOG_NAME.test(basename(path)) || BUNDLE_START.test(head)) return true;
  if ((head.match(KLOG_HEADERS)?.length ?? 0) >= MIN_KLOG_HEADERS) return true;
  const lines = head.split('\n').filter((line) => line.trim() !== '');
  // Indented times are the fields of an object, as in the output of `kubectl get -o json` or `kubectl describe`.
  const timed = lines.filter((line) => !/^\s/.test(line) && TIME.test(line));
  return timed.length > 0 && timed.length >= lines.length * MIN_TIMED_SHARE;
}
