import { CRASH_EXIT_CODE } from '../model/errors';
import { pickFlags, SHARED_FLAGS, type Flags, type GivenFlags, type Options } from './flags';
import type { Host, Printer } from './printer';

export const EXIT = {
  done: 0,
  /** `export` matched nothing, or `--fail-on` was met. */
  flagged: 1,
  failed: 2,
  crashed: CRASH_EXIT_CODE,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export interface Arguments {
  readonly command: Command;
  readonly operands: readonly string[];
  readonly flags: GivenFlags;
}

export interface Invocation {
  readonly options: Options;
  readonly host: Host;
  readonly out: Printer;
  /** Every command, with the explorer last. */
  readonly commands: readonly Command[];
}

/** Help, completions and the check of flags all come from this. */
export interface Command {
  /** Empty for the explorer. */
  readonly name: string;
  readonly operands: string;
  readonly description: string;
  /** Besides the shared ones. */
  readonly flags: Flags;
  readonly examples: readonly (readonly [purpose: string, command: string])[];
  run(invocation: Invocation): Promise<ExitCode>;
}

export function readsLogs({ operands }: Command): boolean {
  return operands.includes('INPUT');
}

export function flagsOf(command: Command): Flags {
  return Object.assign({}, command.flags, ...(readsLogs(command) ? Object.values(SHARED_FLAGS) : [pickFlags('help')]));
}

export function commandLine({ name }: Command): string {
  return `kloupe ${name}`.trim();
}
