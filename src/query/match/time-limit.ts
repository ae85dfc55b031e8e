import { createContext, Script } from 'node:vm';

/** A worst case of about a tenth of a second. */
const MAX_UNWATCHED_STEPS = 1e8;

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

/**
 * The longest text on which the expression cannot run away. It then needs no time limit, which costs a thread each time
 * and, on a busy machine, a wait for that thread. The text's length is a factor for the starting place and for each
 * repeat, and each choice doubles the work. A repeated group or a back-reference has no such bound.
 */
export function longestSafeText({ source }: RegExp): number {
  const shape = source.replace(/\\[^1-9k]|\[(?:\\[^]|[^\]\\])*\]/g, '.').replaceAll('(?', '(');
  if (/\)[*+{]|\\/.test(shape)) return 0;
  const repeats = shape.match(/[*+]|\{(?!\d\d?\})/g)?.length ?? 0;
  const choices = shape.match(/[?|]/g)?.length ?? 0;
  return (MAX_UNWATCHED_STEPS / 2 ** choices) ** (1 / (repeats + 1));
}
