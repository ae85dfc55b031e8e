import { bisect } from '../model/bisect';
import type { Micros, TimeSpan } from '../model/time';

/** From the first start to the last end. */
export function spanOf(spans: readonly TimeSpan[]): TimeSpan {
  let { start, end } = spans[0]!;
  for (const span of spans) {
    if (span.start < start) start = span.start;
    if (span.end > end) end = span.end;
  }
  return { start, end };
}

export function lengthOf({ start, end }: TimeSpan): Micros {
  return end - start;
}

export function totalLength(spans: readonly TimeSpan[]): Micros {
  return spans.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** Zero or less if they do not overlap. */
export function overlapOf(a: TimeSpan, b: TimeSpan): Micros {
  return Math.min(a.end, b.end) - Math.max(a.start, b.start);
}

/** Cuts spans, sorted by start, wherever more than `gap` passes with none of them under way. */
export function splitAtGaps<Span extends TimeSpan>(sorted: readonly Span[], gap: Micros): Span[][] {
  const groups: Span[][] = [];
  let end = -Infinity;
  for (const span of sorted) {
    if (span.start - end > gap || groups.length === 0) groups.push([]);
    groups.at(-1)!.push(span);
    end = Math.max(end, span.end);
  }
  return groups;
}

/** Finds the spans that touch a stretch of time without looking at them all. */
export class SpanIndex<Span extends TimeSpan> {
  /** The latest end among each span and those before it. */
  private readonly reach: Float64Array;

  /** The spans must be sorted by start. */
  constructor(readonly all: readonly Span[]) {
    let latest = -Infinity;
    this.reach = new Float64Array(all.length).map((_, index) => (latest = Math.max(latest, all[index]!.end)));
  }

  touching({ start, end }: TimeSpan): Span[] {
    const first = bisect(this.all.length, (index) => this.reach[index]! < start);
    const found: Span[] = [];
    for (let index = first; index < this.all.length && this.all[index]!.start <= end; index++) {
      if (this.all[index]!.end >= start) found.push(this.all[index]!);
    }
    return found;
  }
}
