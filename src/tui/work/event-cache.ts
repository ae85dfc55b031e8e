import { attribute, type Attribution } from '../../analysis/traces/attribution';
import type { LogEvent } from '../../model/event';
import type { Row } from '../../model/rows';
import type { EventStore } from '../../store/event-store';

/** Several tall screens' worth. */
const CAPACITY = 400;

export interface ShownEvent extends LogEvent {
  readonly attribution?: Attribution;
}

/** The events on screen, decoded once rather than in every frame. */
export class EventCache {
  private readonly events = new Map<Row, ShownEvent>();
  private timeRevision = 0;

  constructor(private readonly store: EventStore) {}

  get(row: Row): ShownEvent {
    if (this.events.size > CAPACITY || this.timeRevision !== this.store.timeRevision) {
      this.events.clear();
      this.timeRevision = this.store.timeRevision;
    }
    let shown = this.events.get(row);
    if (shown === undefined) {
      const event = this.store.event(row);
      shown = event.trace ? { ...event, attribution: attribute(event.trace) } : event;
      this.events.set(row, shown);
    }
    return shown;
  }
}
