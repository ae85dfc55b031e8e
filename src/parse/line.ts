import type { ByteString } from '../model/byte-string';
import type { Micros } from '../model/time';
import type { Format } from './formats/format';

/** One line on its way from the input to an event. Envelopes peel `text`, and note here what they said. */
export interface Line {
  text: ByteString;
  raw: ByteString;
  /** From 1. */
  number: number;
  /** The pod, container or unit that wrote it; empty if the input does not say. */
  stream: string;
  /** When its envelope was written, in UTC; NaN if unknown. */
  time: Micros;
  /** The format of the record that it starts, if it starts one. */
  format: Format | undefined;
}

export function newLine(raw: ByteString, number: number): Line {
  return { text: raw, raw, number, stream: '', time: NaN, format: undefined };
}
