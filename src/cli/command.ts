import { CRASH_EXIT_CODE } from '../model/exits';
import { FILTER_FLAGS, GENERAL_FLAGS, type FlagName } from './flags';
import type { Host } from './host';
import type { Options } from './options';
import type { Printer } from './printer';

export const EXIT = {
  done: 0,
  /** `export` matched nothing, or `--fail-on` was met. */
  flagged: 1,
  failed: 2,
  crashed: CRASH_EXIT_CODE,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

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
  readonly flags: readonly FlagName[];
  readonly examples: readonly (readonly [purpose: string, command: string])[];
  run(invocation: Invocation): Promise<ExitCode>;
}

export function readsLogs({ operands }: Command): boolean {
  return operands.includes('INPUT');
}

export function flagsOf(command: Command): FlagName[] {
  return readsLogs(command) ? [...command.flags, ...FILTER_FLAGS, ...GENERAL_FLAGS] : [...command.flags, 'help'];
}

export function commandLine({ name }: Command): string {
  return `kloupe ${name}`.trim();
}
