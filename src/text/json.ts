import type { Fields } from '../model/fields';
import { toRfc3339, type Micros } from '../model/time';
import { escapeForJson } from './escape';

/** Safe on a terminal too: `JSON.stringify` alone lets C1 controls and direction overrides through. */
export function toJson(value: unknown, indent?: number): string {
  return escapeForJson(JSON.stringify(value, undefined, indent));
}

export function timeJson(time: Micros | undefined): string | undefined {
  return time === undefined || Number.isNaN(time) ? undefined : toRfc3339(time);
}

/** `Object.fromEntries` defines its keys rather than assigning them, so `__proto__` is an ordinary one. */
export function fieldsJson(fields: Fields): Record<string, string> {
  return Object.fromEntries(fields);
}

/** Element by element, because a long array would not fit in one string. */
export function* jsonArrayPieces<Item>(items: readonly Item[], convert: (item: Item) => unknown): Iterable<string> {
  for (const [index, item] of items.entries()) {
    yield `${index === 0 ? '[' : ','}\n  ${toJson(convert(item), 2).replaceAll('\n', '\n  ')}`;
  }
  yield items.length === 0 ? '[]\n' : '\n]\n';
}
