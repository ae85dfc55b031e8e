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
