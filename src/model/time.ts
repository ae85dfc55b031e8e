/** Whole microseconds, since the Unix epoch unless the name says otherwise. A double holds them exactly until 2255. */
export type Micros = number;

export const MILLISECOND: Micros = 1000;
export const SECOND: Micros = 1000 * MILLISECOND;
export const MINUTE: Micros = 60 * SECOND;
export const HOUR: Micros = 60 * MINUTE;
export const DAY: Micros = 24 * HOUR;

export const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];

/** An offset that a log's own clock had, from one instant until the next period's. */
export interface ZonePeriod {
  readonly from: Micros;
  readonly offset: Micros;
}

/** An offset from UTC, a name such as `Europe/Berlin`, or the offsets that a log has shown, oldest first. */
export type Zone = Micros | string | readonly ZonePeriod[];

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

/** Offsets, and the instants at which they change, are whole quarters of an hour. */
export const ZONE_STEP: Micros = 15 * MINUTE;

/** The zones that are not a whole number of hours from UTC, in hours. */
const ODD_ZONES = [-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75];

/** Intl is slow, and times are mostly asked for in order, so each zone keeps its last answer. */
const namedZones = new Map<string, { readonly format: Intl.DateTimeFormat; step: number; offset: Micros }>();

/** How far the zone's clock is ahead of UTC at that instant. */
export function offsetAt(time: Micros, zone: Zone): Micros {
  if (typeof zone === 'number') return zone;
  if (typeof zone !== 'string') return (zone.findLast(({ from }) => from <= time) ?? zone[0]!).offset;
  if (!namedZones.has(zone)) {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
    namedZones.set(zone, { format, step: NaN, offset: 0 });
  }
  const named = namedZones.get(zone)!;
  const step = Math.floor(time / ZONE_STEP);
  if (step !== named.step && Math.abs(time) <= Number.MAX_SAFE_INTEGER) {
    const [, sign, hours, minutes] = /GMT([+-])(\d\d):(\d\d)/.exec(named.format.format(time / MILLISECOND)) ?? [];
    named.offset = sign === undefined ? 0 : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
    named.step = step;
  }
  return named.offset;
}

/** The instant at which the zone's clock shows `local`. In the hour that autumn repeats there are two. */
export function fromLocal(local: Micros, zone: Zone, which: 'earliest' | 'latest'): Micros {
  const candidates = [local - offsetAt(local - DAY, zone), local - offsetAt(local + DAY, zone)];
  const fitting = candidates.filter((time) => time + offsetAt(time, zone) === local);
  return fitting.at(which === 'earliest' ? 0 : -1) ?? candidates[0]!;
}

/** The offset of a zone that exists, if one is within `tolerance` of how far a clock seems to be ahead of UTC. */
export function nearestZone(ahead: Micros, tolerance: Micros): Micros | undefined {
  const offset = Math.round(ahead / ZONE_STEP) * ZONE_STEP || 0;
  const hours = offset / HOUR;
  const exists = Number.isInteger(hours) ? hours >= -12 && hours <= 14 : ODD_ZONES.includes(hours);
  return exists && Math.abs(ahead - offset) <= tolerance ? offset : undefined;
}

/** Not abbreviations such as IST, which mean different zones in different countries. */
export function isZoneName(text: string): boolean {
  try {
    offsetAt(0, text);
    return text.includes('/');
  } catch {
    return false;
  }
}
