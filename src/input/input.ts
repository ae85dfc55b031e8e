import type { Micros } from '../model/time';
import type { Chunks, ReadOptions } from './chunks';

/** One log: a pipe, a file, or a live file with its rotated ones. */
export interface Input {
  /** As the user would write it; `stdin` for standard input. */
  readonly path: string;
  readonly files: readonly string[];
  /** A pipe's pause is never its end. A file's is, unless it is followed. */
  readonly isPipe: boolean;
  readonly modified: Micros;
  /** On disk. Unknown for a pipe. */
  readonly size: number | undefined;
  /** Its text. To be called once. */
  read(options: ReadOptions): Chunks;
}
