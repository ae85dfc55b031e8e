/** Whole microseconds, since the Unix epoch unless the name says otherwise. A double holds them exactly until 2255. */
export type Micros = number;

export const MILLISECOND: Micros = 1000;
export const SECOND: Micros = 1000 * MILLISECOND;
export const MINUTE: Micros = 60 * SECOND;
export const HOUR: Micros = 60 * MINUTE;
export const DAY: Micros = 24 * HOUR;

export const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** An offset from UTC, or a name such as `Europe/Berlin`. */
export type Zone = Micros | string;

/** Both ends are included. */
export interface TimeSpan {
  readonly start: Micros;
  readonly end: Micros;
}

/** The form of every time in JSON output: `2026-05-09T16:49:05.636100Z`. */
export function toRfc3339(time: Micros): string {
  const whole = Math.round(time);
  const millis = Math.floor(whole / MILLISECOND);
  const rest = String(whole - millis * MILLISECOND).padStart(3, '0');
  return `${new Date(millis).toISOString().slice(0, -1)}${rest}Z`;
}

/** The same date and clock, some years later. */
export function addYears(time: Micros, years: number): Micros {
  const date = new Date(Math.floor(time / DAY) * (DAY / MILLISECOND));
  const midnight = date.getTime();
  return time + (date.setUTCFullYear(date.getUTCFullYear() + years) - midnight) * MILLISECOND;
}
