import { clamp } from '../../model/clamp';
import type { Trace, TraceStep } from '../../model/trace';
import { causeOfSpan, causeOfStep, webhookOf, type Cause, type Named } from './causes';

/** A step or span at its real place, in milliseconds from the trace's start. */
export interface Placed extends Named {
  readonly isSpan: boolean;
  readonly depth: number;
  readonly parent: Placed | undefined;
  readonly cause: Cause;
  readonly printedMs: number;
  readonly start: number;
  end: number;
  /** The log gives no end for a span, only the start of what came after it. */
  isUpperBound: boolean;
}

/** Clocks and durations are each cut to whole milliseconds. */
const ROUNDING_MS = 2;

/** Below `-v=4`, a span is printed only if it took this long. */
const SPAN_THRESHOLD_MS = 500;

/** The root, then every step and span in printed order. */
export function layOut(trace: Trace, totalMs: number): Placed[] {
  const { operation: text, fields } = trace;
  const root: Placed = {
    text,
    fields,
    isSpan: true,
    depth: 0,
    parent: undefined,
    cause: causeOfSpan({ text, fields }, true),
    printedMs: totalMs,
    start: 0,
    end: totalMs,
    isUpperBound: false,
  };
  const children = new Map<Placed, Placed[]>();
  const placed = [root];

  function place(steps: readonly TraceStep[], parent: Placed): void {
    const siblings: Placed[] = [];
    children.set(parent, siblings);
    let previousEnd = parent.start;
    for (const step of steps) {
      const item = placeOne(step, parent, previousEnd, totalMs);
      siblings.push(item);
      placed.push(item);
      if (step.isSpan) place(step.steps, item);
      previousEnd = Math.max(previousEnd, placed.at(-1)!.end);
    }
  }
  place(trace.steps, root);

  const printsEverything = placed.some(
    (item) => item.depth > 0 && item.printedMs < (item.isSpan ? SPAN_THRESHOLD_MS : 1),
  );
  for (const siblings of children.values()) endSpans(siblings, children, printsEverything ? 0 : SPAN_THRESHOLD_MS);
  return placed;
}

/** A span is placed with no length yet. Without clocks, steps are laid end to end. */
function placeOne(step: TraceStep, parent: Placed, previousEnd: number, totalMs: number): Placed {
  const { text, fields, isSpan, printedMs } = step;
  const length = isSpan ? 0 : Math.max(0, printedMs);
  // A span's number runs until the block was printed, so it tells the span's start and not its length.
  const end = isSpan
    ? clamp(step.clockMs ?? totalMs - printedMs, parent.start, totalMs)
    : clamp(step.clockMs ?? previousEnd + length, Math.min(length, totalMs), totalMs);
  return {
    text,
    fields,
    isSpan,
    depth: parent.depth + 1,
    parent,
    cause: isSpan ? causeOfSpan(step, false) : causeOfStep(text, parent),
    printedMs,
    start: Math.max(0, end - length),
    end,
    isUpperBound: false,
  };
}

/** The siblings' parent must have its end already. */
function endSpans(siblings: readonly Placed[], children: ReadonlyMap<Placed, Placed[]>, shortestMs: number): void {
  let admissionSteps: readonly Placed[] = [];
  siblings.forEach((span, index) => {
    if (!span.isSpan) return;
    const steps = children.get(span)!;
    const lastStepEnd = steps.reduce((end, step) => Math.max(end, step.end), span.start);
    const isWebhook = webhookOf(span) !== undefined;
    if (!isWebhook) admissionSteps = steps.filter((step) => step.cause.category === 'admission');
    if (isWebhook && steps.length > 0) {
      span.end = lastStepEnd;
      return;
    }
    // An update lists its webhooks beside its storage span, but they run within that span's admission step.
    const around = isWebhook ? admissionSteps.find((step) => covers(step, span.start)) : undefined;
    const floor = Math.max(span.start + shortestMs, lastStepEnd) - ROUNDING_MS;
    let end = (around ?? span.parent!).end;
    for (let next = index + 1; next < siblings.length; next++) {
      const { start, printedMs } = siblings[next]!;
      if (start >= floor && start < end && printedMs >= 0 && !overlapsByDesign(span, siblings[next]!)) end = start;
    }
    span.end = Math.max(end, lastStepEnd);
    span.isUpperBound = span.end - lastStepEnd > ROUNDING_MS;
  });
}

/** Validating webhooks are called all at once, so the start of one does not end another. */
function overlapsByDesign(span: Placed, later: Placed): boolean {
  return span.text === 'Call validating webhook' && later.text === span.text;
}

function covers({ start, end }: Placed, moment: number): boolean {
  return start - ROUNDING_MS <= moment && moment + ROUNDING_MS < end;
}
