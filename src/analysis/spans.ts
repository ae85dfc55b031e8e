import type { Task } from '../model/task';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../model/time';
import { sortedBy } from './collections';

/** From the first start to the last end. */
export function spanOf(spans: readonly TimeSpan[]): TimeSpan {
  let { start, end } = spans[0]!;
  for (const span of spans) {
    if (span.start < start) start = span.start;
    if (span.end > end) end = span.end;
  }
  return { start, end };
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

/** Lines closer than this belong to one occurrence, as a warning and its error do. */
const SAME_MOMENT = SECOND / 20;
const SHORTEST_BREAK = 8 * SECOND;
const LONGEST_LULL = 5 * MINUTE;
/** A single gap is no rhythm. */
const LONGEST_ONLY_GAP = 30 * SECOND;
const BREAK_IN_USUAL_GAPS = 6;

/**
 * Groups the occurrences of one fault. What counts as a break depends on its rhythm: ten quiet seconds end a fault that
 * showed every second, but not one that shows once a minute. Spans with no time make one episode.
 */
export function* episodesOf<Span extends TimeSpan>(
  spans: readonly Span[],
  shortestBreak = SHORTEST_BREAK,
): Task<Span[][]> {
  const untimed = spans.filter((span) => Number.isNaN(span.start));
  const timed = untimed.length === 0 ? spans : spans.filter((span) => !Number.isNaN(span.start));
  const sorted = yield* sortedBy(timed, (span) => span.start);
  const gaps: Micros[] = [];
  for (let index = 1; index < sorted.length; index++) {
    const gap = sorted[index]!.start - sorted[index - 1]!.start;
    if (gap > SAME_MOMENT) gaps.push(gap);
  }
  const usualGap = (yield* sortedBy(gaps, (gap) => gap))[Math.floor((gaps.length - 1) * 0.75)] ?? 0;
  const longest = gaps.length > 1 ? LONGEST_LULL : LONGEST_ONLY_GAP;
  const episodes = splitAtGaps(sorted, Math.max(Math.min(usualGap * BREAK_IN_USUAL_GAPS, longest), shortestBreak));
  return untimed.length === 0 ? episodes : [...episodes, untimed];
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
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.reach[middle]! < start) low = middle + 1;
      else high = middle;
    }
    const found: Span[] = [];
    for (let index = low; index < this.all.length && this.all[index]!.start <= end; index++) {
      if (this.all[index]!.end >= start) found.push(this.all[index]!);
    }
    return found;
  }
}
