import { createContext, Script } from 'node:vm';

let sandbox: { script: Script; context: { work?: () => void } } | undefined;

/**
 * Runs `work`, and returns false if it had to be stopped. A script's timeout is the only way to interrupt a regular
 * expression. It goes by the clock, so work that was merely kept waiting, by Ctrl-Z or a busy machine, is run again.
 */
export function runWithin(limitMs: number, work: () => void): boolean {
  sandbox ??= { script: new Script('work()'), context: createContext() };
  sandbox.context.work = work;
  const before = process.cpuUsage();
  for (let timeout = limitMs; ; timeout *= 2) {
    try {
      sandbox.script.runInContext(sandbox.context, { timeout });
      return true;
    } catch (error) {
      // A RangeError is the engine's own limit on backtracking.
      if (error instanceof RangeError) return false;
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      if (process.cpuUsage(before).user / 1000 > limitMs / 3) return false;
    }
  }
}
