/** An event, or a single line, that grows past this goes on as another event. */
export const MAX_EVENT_BYTES = 16 * 1024 * 1024;

/** Spans that lie deeper in a trace are listed at this depth. Real traces nest three or four deep. */
export const MAX_SPAN_DEPTH = 32;

/** An event stops waiting for more of its lines once this many later events have begun. */
export const MAX_WAITING_EVENTS = 1000;
