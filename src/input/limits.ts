/** The limits of archives and remote sources. docs/sources.md states each, and a test holds the two together. */

const MEBIBYTE = 1024 * 1024;

/** Of every kind, nested archives' included. A large sosreport has under half as many. */
export const MAX_ARCHIVE_MEMBERS = 200_000;

/** Archives within archives, the outermost included. */
export const MAX_ARCHIVE_DEPTH = 3;

/** Logs shrink 10 to 100 times, and a run of one byte a thousand times or more. Under the floor, neither harms. */
export const MAX_EXPANSION = 500;
export const EXPANSION_FLOOR_BYTES = 256 * MEBIBYTE;

/** The latest of each unit's journal. */
export const MAX_JOURNAL_LINES = 500_000;

export const CONNECT_TIMEOUT_SECONDS = 10;

/** Of an OpenSearch index. */
export const DEFAULT_WINDOW_MINUTES = 60;
export const MAX_DOCUMENTS = 10_000_000;
/** A followed index is searched this far back for documents that were indexed late. */
export const LATE_DOCUMENT_MINUTES = 2;
