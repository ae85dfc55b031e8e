/** An event's structured keys. A Map, because the log's author chooses the keys, and `__proto__` is one. */
export type Fields = ReadonlyMap<string, string>;

export const NO_FIELDS: Fields = new Map();
