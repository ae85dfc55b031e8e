import { spawnSync } from 'node:child_process';
import { accessSync, closeSync, constants, openSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const PEERS = ['lnav', 'rg', 'fzf'] as const;

export type Peer = (typeof PEERS)[number];

export function findOnPath(name: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

export interface Run {
  /** From before the process starts until it has ended. */
  readonly ms: number;
  readonly output: string;
}

/** A bare environment, so that no one's configuration or Node options count for or against a program. */
export function run(program: string, args: string[], options: { home: string; stdin?: string }): Run {
  const stdin = options.stdin === undefined ? 'ignore' : openSync(options.stdin, 'r');
  const env = { PATH: process.env.PATH, HOME: options.home, LANG: 'C.UTF-8' };
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, { env, stdio: [stdin], maxBuffer: Infinity });
  const ms = performance.now() - start;
  if (stdin !== 'ignore') closeSync(stdin);
  // Status 1 is how a search says that nothing matched.
  const hasRun = status === 0 || (status === 1 && stderr.length === 0);
  if (!hasRun) throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stderr}`);
  return { ms, output: stdout.toString('latin1') };
}

/** So that the first program to be timed does not pay for the disk. */
export function warm(path: string): string {
  spawnSync('cat', [path], { stdio: 'ignore' });
  return path;
}
