import type { ByteString } from '../model/byte-string';
import { KLOG_HEADER } from './formats/klog';

/** A line is judged on this much of its start, so that an endless one need not be held. */
export const EVIDENCE_BYTES = 64 * 1024;

const HEADER = new RegExp(`(?<=^| )${KLOG_HEADER.source}`, 'g');
const TRACE_LINE = /Trace\[\d{1,20}\]: {1,99}(?:---"|\["|\[\d)/;
const HEADER_THEN_TRACE_LINE = new RegExp(`\\):? ${TRACE_LINE.source}`);
/** klog pads the process id to seven columns. What removes line breaks mostly squeezes spaces too. */
const SQUEEZED_HEADER = /^[IWEF]\d{4} [\d:.]{15} \d{1,6} /;

/** The space that took the place of a line break. */
export const LOST_BREAK = new RegExp(` (?=${KLOG_HEADER.source}|${TRACE_LINE.source}|\\{"level":"\\w+","ts":)`, 'g');

/** The most text that LOST_BREAK looks at. */
export const LOST_BREAK_BYTES = 512;

export function isSqueezed(line: ByteString): boolean {
  return line.charCodeAt(22) !== 0x20 && SQUEEZED_HEADER.test(line);
}

/** Tells several records on one line from one record that quotes others. What is quoted was written earlier. */
export function looksFlattened(line: ByteString): boolean {
  const start = line.slice(0, EVIDENCE_BYTES);
  const [first, ...others] = start.matchAll(HEADER);
  if (!first) return false;
  if (start.startsWith('{')) return start.endsWith('} ', first.index);
  if (first.index === 0 && start.startsWith('Trace[', first[0].length) && HEADER_THEN_TRACE_LINE.test(start))
    return true;
  if (start.startsWith('Trace[')) return true;
  const stamp = (header: string): string => header.slice(1, header.indexOf('.'));
  const later = others.filter(([header]) => stamp(header) >= stamp(first[0])).length;
  return isSqueezed(first[0]) ? later >= 1 || others.length >= 2 : later >= 2;
}
