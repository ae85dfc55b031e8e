// A key and its value, in any dialect.

import { Dialect, Role } from './interface';
import { doubt, record, sign, signNumber } from './record';
import { signPhrases, signReference, signStorageKey, signUri } from './subject';
import { hashOfKey, roleOf } from './tables';
import { durationOf, readStamp } from './time';

/** As in kubernetes/subject.ts. */
export const PHRASE_REACH: usize = 1024;

/** Signs the key, since which keys a record has can matter too. */
export function readKey(dialect: Dialect, start: usize, end: usize): Role {
  const key = hashOfKey(dialect, start, end);
  signNumber(key);
  return roleOf(key);
}

/** A value is given without its quotes. */
export function readValue(role: Role, start: usize, end: usize): void {
  switch (role) {
    case Role.Nothing:
      return;
    case Role.Whole:
      return sign(start, end);
    case Role.Uri:
    case Role.Path:
      return signUri(start, end, role == Role.Uri);
    case Role.StorageKey:
      return signStorageKey(start, end);
    case Role.Reference:
      return signReference(start, end);
    case Role.Phrases:
      // A message and its error share one reach.
      return end - start < PHRASE_REACH / 2 ? signPhrases(start, end) : sign(start, end);
    case Role.Duration:
      return readDuration(start, end);
    case Role.EndTime:
    case Role.StartTime:
      return readStamp(start, end, role == Role.EndTime);
    default:
      return doubt();
  }
}

export function readDuration(start: usize, end: usize): void {
  // Of two durations, only the general parser knows which counts.
  if (!isNaN(record.durationMs)) doubt();
  record.durationMs = durationOf(start, end);
  if (isNaN(record.durationMs)) doubt();
}
