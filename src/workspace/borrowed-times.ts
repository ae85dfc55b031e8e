import type { ParsedEvent } from '../model/event';
import type { Micros } from '../model/time';
import type { ParserSink } from '../parse/log-parser';
import type { Revision } from './feed';
import { hasNoTimes } from './notices';

/**
 * A store's events all have times, or none has. Within one input its parser sees to that. Between inputs, the events of
 * one with no times take the time of their neighbour in the merge.
 */
export class BorrowedTimes {
  /** The latest event that had a time of its own. */
  lender: ParsedEvent | undefined;
  private readonly borrowers = new Set<string>();

  constructor(private readonly sink: ParserSink) {}

  /** Sees each event before it is stored. */
  fill(event: ParsedEvent): void {
    if (Number.isNaN(event.time)) return this.borrow(event);
    if (this.borrowers.size > 0) {
      this.borrowers.delete(event.input);
      if (!this.lender) this.fillStored(event.time);
    }
    this.lender = event;
  }

  /** A borrowed time moves when its lender's does. */
  reviseTimes(revise: Revision): void {
    const { lender, borrowers } = this;
    if (!lender) return this.sink.reviseTimes(revise);
    this.sink.reviseTimes((time, traits) => revise(time, borrowers.has(traits.input) ? lender : traits));
    lender.time = revise(lender.time, lender);
  }

  private borrow(event: ParsedEvent): void {
    if (this.lender) event.time = this.lender.time;
    if (this.lender && !this.borrowers.has(event.input)) this.sink.notice(hasNoTimes(event.input));
    this.borrowers.add(event.input);
  }

  private fillStored(first: Micros): void {
    this.sink.reviseTimes((time) => (Number.isNaN(time) ? first : time));
    for (const name of this.borrowers) this.sink.notice(hasNoTimes(name));
  }
}
