// What the WebAssembly and its caller must agree on. It is both AssemblyScript and TypeScript.

/** The most text that is looked at in one go: the largest chunk, and a record that waited for it. */
export const MAX_SCAN_BYTES = 1024 * 1024 + 64 * 1024;

/** The most rows that one scan fills. */
export const MAX_ROWS = 4096;

/** Why a scan ended. */
export const enum Stop {
  /** The columns are full. */
  Full,
  /** The window ends before the record is known to. */
  Incomplete,
  /** The record needs the general parser, and later ones with its signature and minute will not. */
  New,
  /** The record needs the general parser, and teaches nothing. */
  Unsure,
}

/** Each has its own keys. */
export const enum Dialect {
  Klog,
  Trace,
  KlogJson,
  Audit,
  /** Within the object reference or the response status. */
  AuditPart,
}

/** What matters in a key's value. */
export const enum Role {
  Nothing,
  Whole,
  /** Its path without the names of objects, and whether its query asks to watch. */
  Uri,
  /** The same without the query. */
  Path,
  /** An etcd key, up to its resource. */
  StorageKey,
  /** Whether it is a well-formed `namespace/name`. */
  Reference,
  /** The phrases in it that can name a resource. */
  Phrases,
  /** Like `Phrases`, unless it is a trace or a word such as `HTTP`. */
  Message,
  Duration,
  /** The event's time, and the time from which its duration counts. */
  EndTime,
  StartTime,
  /** A JSON object whose keys have roles too. */
  Members,
  /** Only the general parser can tell. */
  Unsure,
}
