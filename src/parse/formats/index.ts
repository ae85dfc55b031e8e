import type { ByteString } from '../../model/byte-string';
import type { Format } from './format';
import { klog } from './klog';
import { plain } from './plain';
import { traceTail } from './trace-tail';

/** The first to claim a line gets it. */
export const FORMATS: readonly Format[] = [klog, traceTail, plain];

/** Undefined for a line that starts no record. */
export function formatOf(line: ByteString): Format | undefined {
  for (const format of FORMATS) if (format.starts(line)) return format;
  return undefined;
}
