import type { EventStore } from '../../store/event-store';

export const NO_TRACES =
  'This log has no traces. The apiserver prints one for a request slower than 500ms; from 1.31, only at -v=2 or more.';

const NO_REQUESTS =
  'This log has no traces or access lines. An apiserver prints traces of slow requests at -v=2 (before 1.31, always), and a line for every request at -v=3.';

export function hasTraces(store: EventStore): boolean {
  return store.allTraits.some(({ isTrace }) => isTrace);
}

/** Empty if the log says anything about requests. Silence must not be taken for speed. */
export function verbosityHint(store: EventStore): string {
  return store.endRow === 0 || store.allTraits.some(({ isTrace, isRequest }) => isTrace || isRequest)
    ? ''
    : NO_REQUESTS;
}
