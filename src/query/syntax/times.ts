import { DAY, HOUR, MILLISECOND, MINUTE, SECOND, type Micros } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { isSameDay } from '../../text/clock';
import { parseDuration } from '../../text/duration';

export type Bound = 'since' | 'until';

/** A time as it was typed. `length` is the period that its last digit covers: `until:16:49` includes that whole minute. */
export type Moment =
  | { readonly kind: 'clock'; readonly sinceMidnight: Micros; readonly length: Micros }
  | { readonly kind: 'date'; readonly local: Micros; readonly zone: Micros | undefined; readonly length: Micros }
  | { readonly kind: 'ago'; readonly amount: Micros };

type Clock = Extract<Moment, { kind: 'clock' }>;

/** What a typed time is read against. `first` and `last` are NaN in a log that has no times. */
export interface LogClock {
  readonly first: Micros;
  readonly last: Micros;
  readonly zone: Micros;
}

const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(?:(Z|UTC)|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;

export function clockOf(store: EventStore): LogClock {
  const zone = store.zoneOffset;
  if (store.count === 0) return { first: NaN, last: NaN, zone };
  return { first: store.time(store.firstRow), last: store.time(store.endRow - 1), zone };
}

export function parseMoment(text: string): Moment | undefined {
  return parseClock(text) ?? parseDate(text) ?? parseAgo(text);
}

function parseClock(text: string): Clock | undefined {
  const [, hours, minutes, seconds, fraction = ''] = CLOCK.exec(text) ?? [];
  if (!hours) return undefined;
  const digits = fraction.slice(0, 6);
  const whole = Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds ?? 0) * SECOND;
  const length = seconds ? 10 ** (6 - digits.length) : MINUTE;
  return { kind: 'clock', sinceMidnight: whole + Number(digits.padEnd(6, '0')), length };
}

function parseDate(text: string): Moment | undefined {
  const [, day = '', time, utc, sign, zoneHours, zoneMinutes = 0] = DATE.exec(text) ?? [];
  const midnight = new Date(`${day}T00:00:00Z`);
  const clock = time === undefined ? { sinceMidnight: 0, length: DAY } : parseClock(time);
  // Date turns 30 February into a day in March.
  if (!clock || midnight.getUTCDate() !== Number(day.slice(-2))) return undefined;
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * HOUR + Number(zoneMinutes) * MINUTE);
  const local = midnight.getTime() * MILLISECOND + clock.sinceMidnight;
  return { kind: 'date', local, zone: utc ? 0 : sign ? offset : undefined, length: clock.length };
}

/** The dash is optional, since kubectl's `--since` takes none. */
function parseAgo(text: string): Moment | undefined {
  const ms = parseDuration(text.replace(/^-?(?:(\d+)d)?/, (_, days) => (days ? `${days * 24}h` : '')));
  return ms >= 0 ? { kind: 'ago', amount: Math.round(ms * MILLISECOND) } : undefined;
}

/** The first or last microsecond that the bound lets through. */
export function resolveBound(bound: Bound, moment: Moment, { first, last, zone }: LogClock): Micros {
  if (moment.kind === 'ago') return last - moment.amount;
  const start = moment.kind === 'date' ? moment.local - (moment.zone ?? zone) : placeClock(moment, first, last, zone);
  return bound === 'since' ? start : start + moment.length - 1;
}

/**
 * A clock time is on the log's first day, unless it had passed by then and the next day is nearer: in a log from 23:50
 * to 00:10, both 00:05 and 00:30 are after midnight, and 23:00 is before it.
 */
function placeClock(clock: Clock, first: Micros, last: Micros, zone: Micros): Micros {
  const time = onDayOf(first, zone, clock);
  const hadPassed = time + clock.length <= first;
  return hadPassed && !isSameDay(first, last, zone) && time + DAY - last < first - time ? time + DAY : time;
}

export function dependsOnEnd(moment: Moment, start?: { time: Micros; zone: Micros }): boolean {
  if (moment.kind !== 'clock') return moment.kind === 'ago';
  return !start || !(onDayOf(start.time, start.zone, moment) + moment.length > start.time);
}

function onDayOf(time: Micros, zone: Micros, { sinceMidnight }: Clock): Micros {
  return Math.floor((time + zone) / DAY) * DAY - zone + sinceMidnight;
}
