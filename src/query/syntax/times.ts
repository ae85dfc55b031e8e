import {
  DAY,
  HOUR,
  MILLISECOND,
  MINUTE,
  SECOND,
  ZONE_STEP,
  fromLocal,
  offsetAt,
  type Micros,
  type Zone,
} from '../../model/time';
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
  readonly zone: Zone;
}

const CLOCK = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(?:(Z|UTC)|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;

export function clockOf(store: EventStore): LogClock {
  const zone = store.zone;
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
  const start = moment.kind === 'date' ? moment.local : placeClock(moment, first, last, zone);
  const local = bound === 'since' ? start : start + moment.length - 1;
  return instantOf(bound, local, (moment.kind === 'date' ? moment.zone : undefined) ?? zone);
}

/** In the hour that autumn repeats, a bound lets both through. In the hour that spring skips, it is at the change. */
function instantOf(bound: Bound, local: Micros, zone: Zone): Micros {
  const time = fromLocal(local, zone, bound === 'since' ? 'earliest' : 'latest');
  if (!(toLocal(time, zone) > local)) return time;
  let change = Math.floor(time / ZONE_STEP) * ZONE_STEP;
  while (toLocal(change - ZONE_STEP, zone) > local) change -= ZONE_STEP;
  return bound === 'since' ? change : change - 1;
}

function toLocal(time: Micros, zone: Zone): Micros {
  return time + offsetAt(time, zone);
}

/**
 * A clock time is on the log's first day, unless it had passed by then and the next day is nearer: in a log from 23:50
 * to 00:10, both 00:05 and 00:30 are after midnight, and 23:00 is before it.
 */
function placeClock(clock: Clock, first: Micros, last: Micros, zone: Zone): Micros {
  const local = onDayOf(first, zone, clock);
  const isNextNearer = local + DAY - toLocal(last, zone) < toLocal(first, zone) - local;
  return hadPassed(clock, first, zone) && !isSameDay(first, last, zone) && isNextNearer ? local + DAY : local;
}

export function dependsOnEnd(moment: Moment, start?: { time: Micros; zone: Zone }): boolean {
  if (moment.kind !== 'clock') return moment.kind === 'ago';
  return !start || Number.isNaN(start.time) || hadPassed(moment, start.time, start.zone);
}

function hadPassed(clock: Clock, time: Micros, zone: Zone): boolean {
  return onDayOf(time, zone, clock) + clock.length <= toLocal(time, zone);
}

/** On the log's own clock, as is the result of `placeClock`. */
function onDayOf(time: Micros, zone: Zone, { sinceMidnight }: Clock): Micros {
  return Math.floor(toLocal(time, zone) / DAY) * DAY + sinceMidnight;
}

/** Whether the clock shows this time only once. */
export function isUnambiguous(time: Micros, zone: Zone): boolean {
  const local = toLocal(time, zone);
  return fromLocal(local, zone, 'earliest') === fromLocal(local, zone, 'latest');
}
