import { NO_FIELDS, type Fields } from '../../model/fields';

const KNOWN_KEYS =
  'accept|address|api-group|api-version|attempt|audit-id|client|configuration|continue|count|Depth|encoder|err|error|' +
  'event-count|firstWrite|group|ID|key|len|limit|mediaType|method|name|namespace|operation|protocol|Reason|resource|' +
  'resource-version|resourceVersion|resourceVersionMatch|scope|size|subresource|type|UID|url|user-agent|verb|webhook|writer';
const NEXT_KEY = new RegExp(`,(${KNOWN_KEYS}):`, 'g');
const FIRST_KEY = /^([\w-]+):/;
const START_OF_FIELDS = new RegExp(` (?:${KNOWN_KEYS}):(?! )`);

/**
 * Reads `key:value,key:value`. Nothing is quoted and values hold commas and colons, so only known keys end a value.
 * A caller chooses its own user agent, so a key that comes again is taken as part of the value before it.
 */
export function readTraceFields(text: string): Fields {
  const first = FIRST_KEY.exec(text);
  if (!first) return NO_FIELDS;
  const fields = new Map<string, string>();
  let key = first[1]!;
  let start = (NEXT_KEY.lastIndex = first[0].length);
  while (key !== 'err' && key !== 'error') {
    const next = NEXT_KEY.exec(text);
    if (!next) break;
    if (next[1] === key || fields.has(next[1]!)) continue;
    fields.set(key, text.slice(start, next.index));
    key = next[1]!;
    start = NEXT_KEY.lastIndex;
  }
  return fields.set(key, text.slice(start));
}

/** Before Kubernetes 1.19 a step's text has no quotes to part it from its fields. */
export function splitUnquoted(text: string): { text: string; fields: Fields } {
  const at = text.search(START_OF_FIELDS);
  return at < 0
    ? { text, fields: NO_FIELDS }
    : { text: text.slice(0, at), fields: readTraceFields(text.slice(at + 1)) };
}
