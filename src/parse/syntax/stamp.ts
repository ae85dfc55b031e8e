import { HOUR, MILLISECOND, MINUTE, SECOND, type Micros } from '../../model/time';
import { monthNumber, readClock, readDateTime, startOfDay, twoDigits } from './dates';

/** A time as a log prints it. Without a zone it is held as if it were UTC; without a year, in a leap year. */
export interface Stamp {
  readonly time: Micros;
  readonly lacks: 'nothing' | 'zone' | 'year';
}

const LOCAL = /\d{4}[-/][01]\d[-/][0-3]\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?/y;
const OFFSET = / ?[+-]\d\d:?\d\d/y;
const LEAP_YEAR = 2000;

/** For use within other expressions: RFC 3339, whose zone may lack its colon or be missing. */
export const DATE_TIME = /\d{4}-[01]\d-[0-3]\dT\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/.source;

/** Reads a date and time, with or without a zone, from the start of the text. */
export function readStamp(text: string): Stamp | undefined {
  LOCAL.lastIndex = 0;
  if (!LOCAL.test(text)) return undefined;
  const time = readDateTime(text);
  let at = (OFFSET.lastIndex = LOCAL.lastIndex);
  if (text[at] === 'Z' || text.startsWith(' UTC', at)) return { time, lacks: 'nothing' };
  if (!OFFSET.test(text)) return { time, lacks: 'zone' };
  if (text[at] === ' ') at++;
  const offset = twoDigits(text, at + 1) * HOUR + twoDigits(text, OFFSET.lastIndex - 2) * MINUTE;
  return { time: text[at] === '-' ? time + offset : time - offset, lacks: 'nothing' };
}

/** Reads a JSON value: a date and time, or a count since 1970, whose size tells its unit. */
export function stampOfValue(value: unknown): Stamp | undefined {
  if (typeof value === 'string' && !/^\d{10,19}(?:\.\d+)?$/.test(value)) return readStamp(value);
  const count = typeof value === 'string' || typeof value === 'number' ? Number(value) : NaN;
  if (!(count >= 1e8)) return undefined;
  const unit = count < 1e11 ? SECOND : count < 1e14 ? MILLISECOND : count < 1e17 ? 1 : 1e-3;
  return { time: Math.round(count * unit), lacks: 'nothing' };
}

/** Undefined for a month in another language. */
export function yearlessStamp(month: string, day: string, clock: string): Stamp | undefined {
  const number = monthNumber(month);
  if (number === 0) return undefined;
  return { time: startOfDay(LEAP_YEAR, number, Number(day)) + readClock(clock, 0), lacks: 'year' };
}
