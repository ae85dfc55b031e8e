import { attribute, type Bar } from '../analysis/traces/attribution';
import type { LogEvent } from '../model/event';
import { MILLISECOND } from '../model/time';
import type { Trace } from '../model/trace';
import { fieldsJson, timeJson } from './json';

interface StepJson {
  readonly text: string;
  readonly startMs: number;
  readonly durationMs: number;
  readonly fields: Record<string, string>;
  readonly steps: StepJson[];
}

/** One element of `traces --json`, and the `trace` of a JSONL record. */
export function traceJson(event: LogEvent, trace: Trace): object {
  const { bars, breakdown } = attribute(trace);
  return {
    id: trace.id,
    operation: trace.operation || undefined,
    start: timeJson((event.time ?? NaN) - trace.totalMs * MILLISECOND),
    end: timeJson(event.time),
    totalMs: Number.isNaN(trace.totalMs) ? undefined : trace.totalMs,
    resource: event.resource || undefined,
    namespace: event.namespace,
    name: event.name,
    verb: event.verb || undefined,
    agent: event.agent,
    auditId: event.auditId,
    fields: fieldsJson(trace.fields),
    steps: nest(bars),
    breakdown,
    complete: trace.complete,
    longRunning: event.isLongRunning || undefined,
  };
}

function nest(bars: readonly Bar[]): StepJson[] {
  const stepsByDepth: StepJson[][] = [[]];
  for (const { text, depth, startMs, durationMs, fields } of bars.slice(1)) {
    const step = { text, startMs, durationMs, fields: fieldsJson(fields), steps: [] };
    stepsByDepth[depth - 1]!.push(step);
    stepsByDepth[depth] = step.steps;
  }
  return stepsByDepth[0]!;
}
