import type { EventBatch } from '../model/batch';
import type { Notice } from '../model/notice';
import { HOUR, MILLISECOND, MINUTE, nearestZone, type Micros, type TimeSpan } from '../model/time';
import { LogParser } from '../parse/log-parser';
import type { Feed } from './feed';
import { zoneInferred, zoneUnclear } from './notices';

/** Logs that were cut or collected together start, or end, within this of each other. */
const TOGETHER = 5 * MINUTE;
const WIDEST_OFFSET = 14 * HOUR;
const TAIL_BYTES = 64 * 1024;

/**
 * Finds the zone of inputs whose times have none, such as klog's, from the inputs beside them. The evidence is where the
 * logs start and end. UTC stands unless another zone fits and it does not, because a container's clock is UTC even on a
 * host whose own logs are not.
 */
export class Zones {
  private readonly inferred = new Map<Feed, Micros>();
  private readonly lengths = new Map<Feed, Micros>();

  /** `feeds` all have times. */
  infer(feeds: readonly Feed[]): void {
    const anchors = feeds.filter((feed) => !this.isOpen(feed));
    // One that has been placed is evidence for the others, so the loop runs on over what it adds.
    const placed = [...anchors];
    const open = new Set(feeds.filter((feed) => this.isOpen(feed) && !anchors.some((it) => this.agree(feed, it))));
    for (const anchor of placed) {
      for (const feed of open) {
        const stated = this.inferred.get(anchor) ?? anchor.source.parser.clock.statedZone;
        const offset = offsetBeside(this.spanOf(feed), this.spanOf(anchor), stated);
        if (!offset) continue;
        feed.source.parser.clock.assumeZone(offset);
        feed.applyCorrections();
        this.inferred.set(feed, offset);
        open.delete(feed);
        placed.push(feed);
      }
    }
  }

  /** For when the inputs have been read, so that their ends are known. */
  notices(feeds: readonly Feed[]): Notice[] {
    const notices: Notice[] = [];
    const inferred = [...this.inferred].filter(([feed]) => feed.source.parser.clock.isZoneAssumed);
    for (const offset of new Set(inferred.map(([, it]) => it))) {
      notices.push(
        zoneInferred(
          inferred.filter(([, it]) => it === offset).map(([{ source }]) => source.name),
          offset,
        ),
      );
    }
    const anchors = feeds.filter((feed) => !this.isOpen(feed));
    const unclear = feeds.filter((feed) => feed.hasCaughtUp && this.isOpen(feed) && isUnclear(feed, anchors));
    if (unclear.length > 0) notices.push(zoneUnclear(unclear.map(({ source }) => source.name)));
    return notices;
  }

  private isOpen(feed: Feed): boolean {
    return feed.source.parser.clock.isZoneAssumed && !this.inferred.has(feed);
  }

  private agree(a: Feed, b: Feed): boolean {
    return isNear(a.firstTime, b.firstTime) || isNear(this.spanOf(a).end, this.spanOf(b).end);
  }

  /** Its end is NaN unless the input is one plain file. */
  private spanOf(feed: Feed): TimeSpan {
    if (!this.lengths.has(feed)) this.lengths.set(feed, peekAtLastTime(feed) - feed.firstTime);
    return { start: feed.firstTime, end: feed.firstTime + this.lengths.get(feed)! };
  }
}

/** The offset that puts `span`, which was read as UTC, beside `other`. */
function offsetBeside(span: TimeSpan, other: TimeSpan, stated: Micros | undefined): Micros | undefined {
  if (stated) {
    const moved = shift(span, stated);
    if (shareAnEdge(moved, other) || (overlap(moved, other) && !overlap(span, other))) return stated;
  }
  // With no zone named anywhere, only the two ends together are more than chance.
  const offset = nearestZone(span.start - other.start, TOGETHER) ?? 0;
  return isNear(span.end - offset, other.end) && overlap(shift(span, offset), other) ? offset : undefined;
}

/** Whether nothing bears out UTC, and another input either names a zone or lies apart by no more than a zone could. */
function isUnclear(feed: Feed, anchors: readonly Feed[]): boolean {
  const span = feed.span;
  if (anchors.some((anchor) => shareAnEdge(span, anchor.span))) return false;
  const isApart = !anchors.some((anchor) => overlap(span, anchor.span, TOGETHER));
  return anchors.some(({ source, span: other }) => {
    const stated = source.parser.clock.statedZone;
    return (stated && overlap(shift(span, stated), other)) || (isApart && overlap(span, other, WIDEST_OFFSET));
  });
}

/** The merge reads an input's end last, so it is read here by a parser of its own. */
function peekAtLastTime({ origin, source, firstTime }: Feed): Micros {
  const { name, modified, size, files } = source;
  if (!origin?.file || size === undefined || files.length > 1) return NaN;
  const tail = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
  const length = origin.file.readAt(tail, origin.offset! + size - tail.length);
  const year = new Date(firstTime / MILLISECOND).getUTCFullYear();
  const parser = new LogParser({ input: name, modified, year }, () => undefined);
  const lastOf = ({ times, count }: EventBatch): Micros | undefined => times[count - 1];
  const beforeEnd = lastOf(parser.write(tail.subarray(0, length)));
  const last = lastOf(parser.end()) ?? beforeEnd ?? NaN;
  return last >= firstTime ? last : NaN;
}

function shift({ start, end }: TimeSpan, offset: Micros): TimeSpan {
  return { start: start - offset, end: end - offset };
}

function isNear(a: Micros, b: Micros): boolean {
  return Math.abs(a - b) <= TOGETHER;
}

function shareAnEdge(a: TimeSpan, b: TimeSpan): boolean {
  return isNear(a.start, b.start) || isNear(a.end, b.end);
}

function overlap(a: TimeSpan, b: TimeSpan, slack: Micros = 0): boolean {
  return a.start <= b.end + slack && b.start <= a.end + slack;
}
