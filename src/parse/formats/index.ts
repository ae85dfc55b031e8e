import type { ByteString } from '../../model/byte-string';
import { byFirstByte } from '../by-first-byte';
import { audit } from './audit';
import { auditText } from './audit-text';
import { banner } from './banner';
import { crash } from './crash';
import { dated } from './dated';
import { etcdText } from './etcd-text';
import type { Format } from './format';
import { json } from './json';
import { klog } from './klog';
import { klogJson } from './klog-json';
import { logfmt } from './logfmt';
import { plain } from './plain';
import { traceTail } from './trace-tail';

/** The first to claim a line gets it. */
export const FORMATS: readonly Format[] = [
  klog,
  traceTail,
  klogJson,
  etcdText,
  auditText,
  crash,
  banner,
  audit,
  json,
  logfmt,
  dated,
  plain,
];

function finder(formats: readonly Format[]): (line: ByteString) => Format | undefined {
  const candidates = byFirstByte(formats);
  return (line) => {
    for (const format of candidates(line)) if (format.starts(line)) return format;
    return undefined;
  };
}

/** The format of the record that a line starts, among those that are asked before the envelopes. */
export const formatOf = finder(FORMATS.filter((format) => !format.isFallback));

export const fallbackFormatOf = finder(FORMATS.filter((format) => format.isFallback));
