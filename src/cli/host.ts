import type { Writable } from 'node:stream';

export interface OutputStream extends Writable {
  readonly fd?: number;
  readonly isTTY?: boolean;
  readonly columns?: number;
}

/** What a command takes from the process that runs it. */
export interface Host {
  readonly env: NodeJS.ProcessEnv;
  /** Absent for the process's own, which is not touched unless it is an input. */
  readonly stdin?: NodeJS.ReadableStream;
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
}
