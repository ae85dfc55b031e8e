/** An event, or a single line, that grows past this goes on as another event. */
export const MAX_EVENT_BYTES = 16 * 1024 * 1024;

/** Spans that lie deeper in a trace are listed at this depth. Real traces nest three or four deep. */
export const MAX_SPAN_DEPTH = 32;

/** An event stops waiting for more of its lines once this many later events have begun. */
export const MAX_WAITING_EVENTS = 1000;

/** No more envelopes than this are taken off one line. */
export const MAX_ENVELOPES = 4;

/** The most input that is held whole, to be turned round or parsed as one document. It lies on Node's heap. */
export const MAX_HELD_BYTES = 256 * 1024 * 1024;
