import type { ByteString } from '../model/byte-string';
import type { Format } from './formats/format';
import type { Stamp } from './syntax/stamp';

/** Empty, or the dashes that grep and others put between runs of lines. */
const BLANK = /^(?:[ \t]*|---?)$/;

/** A step between the input's bytes and its records. */
export interface LineStage {
  /** `number` counts the input's lines from 1. */
  add(raw: ByteString, number: number): void;
  /** A klog line that names no stream comes next. True if all before it is now passed on, so it may skip the stages. */
  clearWay(): boolean;
  /** The input is idle. */
  flush(hasHalfLine: boolean): void;
  end(): void;
}

/** One line as a program wrote it, and what its envelopes said about it. */
export interface Line {
  text: ByteString;
  raw: ByteString;
  number: number;
  /** The pod, container or unit that wrote it; empty if the input does not say. */
  stream: ByteString;
  /** The stream and its pipe. Only lines of one writer continue each other. */
  writer: string;
  stamp: Stamp | undefined;
  /** The format of the record that it starts, if it starts one. */
  format: Format | undefined;
}

export function newLine(raw: ByteString, number: number): Line {
  return { text: raw, raw, number, stream: '', writer: '', stamp: undefined, format: undefined };
}

export function isBlank(line: Line): boolean {
  return line.format === undefined && BLANK.test(line.text);
}
