import type { ByteString } from '../../model/byte-string';
import { UserError } from '../../model/errors';

/** `number` counts the input's lines from 1. */
export type LineSink = (raw: ByteString, number: number) => void;

/** A step that rewrites or reorders an input's lines before they are read as records. */
export interface LineStage {
  readonly add: LineSink;
  /** Whether it holds nothing, and would pass on the lines of an ordinary log as they are. */
  readonly isTransparent: boolean;
  /** The input is idle. */
  flush(): void;
  end(): void;
}

export interface StageOptions {
  readonly input: string;
  readonly maxHeldBytes: number;
}

/** A table or a list may have this many lines above it, such as a title. */
export const MAX_TITLE_LINES = 10;

/** What a line costs beyond its text. */
const OVERHEAD_BYTES = 64;

export interface HeldLine {
  readonly raw: ByteString;
  readonly number: number;
}

/** Lines that cannot be read until more have come, within a limit on memory. */
export class HeldLines {
  private lines: HeldLine[] = [];
  bytes = 0;

  /** `problem` says why the input must be held, and what to do instead. */
  constructor(
    private readonly maxBytes: number,
    private readonly problem: (limit: string) => string,
  ) {}

  add(raw: ByteString, number: number): void {
    this.lines.push({ raw, number });
    this.bytes += raw.length + OVERHEAD_BYTES;
  }

  checkLimit(): void {
    if (this.bytes > this.maxBytes) throw new UserError(this.problem(`${Math.ceil(this.maxBytes / 2 ** 20)} MiB`));
  }

  take(): HeldLine[] {
    const { lines } = this;
    this.lines = [];
    this.bytes = 0;
    return lines;
  }
}
