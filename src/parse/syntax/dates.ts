import { DAY, MILLISECOND, MONTHS, SECOND, type Micros } from '../../model/time';

const ZERO = 0x30;

/** From 1; 0 for anything but an English abbreviation. */
export function monthNumber(name: string): number {
  return MONTHS.indexOf(name) + 1;
}

export function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - ZERO) * 10 + text.charCodeAt(at + 1) - ZERO;
}

/** Nearly every line of a log has the date of the line before it. */
const lastDay = { key: NaN, start: NaN };

export function startOfDay(year: number, month: number, day: number): Micros {
  const key = (year * 100 + month) * 100 + day;
  if (key !== lastDay.key) {
    lastDay.key = key;
    lastDay.start = Date.UTC(year, month - 1, day) * MILLISECOND;
  }
  return lastDay.start;
}

export function yearOf(time: Micros): number {
  return new Date(Math.floor(time / MILLISECOND)).getUTCFullYear();
}

/** Reads `HH:MM:SS` and any fraction, which the caller knows to be at `at`, as the time since midnight. */
export function readClock(text: string, at: number): Micros {
  const seconds = twoDigits(text, at) * 3600 + twoDigits(text, at + 3) * 60 + twoDigits(text, at + 6);
  let fraction = 0;
  let digits = 0;
  const separator = text[at + 8];
  if (separator === '.' || separator === ',') {
    for (; digits < 6 && at + 9 + digits < text.length; digits++) {
      const digit = text.charCodeAt(at + 9 + digits) - ZERO;
      if (digit < 0 || digit > 9) break;
      fraction = fraction * 10 + digit;
    }
  }
  for (; digits < 6; digits++) fraction *= 10;
  return seconds * SECOND + fraction;
}

/** Reads `YYYY-MM-DD HH:MM:SS`, with any separators, as if it were UTC. The caller knows it to be at `at`. */
export function readDateTime(text: string, at = 0): Micros {
  const year = twoDigits(text, at) * 100 + twoDigits(text, at + 2);
  return startOfDay(year, twoDigits(text, at + 5), twoDigits(text, at + 8)) + readClock(text, at + 11);
}

/** False for NaN, and for what a damaged date yields: times that microseconds in a double cannot hold. */
export function isPlausible(time: Micros): boolean {
  return time >= 0 && time <= Number.MAX_SAFE_INTEGER;
}
