import { addYears, type Micros, type Zone } from './time';

/** What an input revealed about its times after some of its events had been passed on. */
export type TimeCorrection =
  /** The events so far had no time, and take the input's first. */
  | { readonly kind: 'first-time'; readonly time: Micros }
  /** The year was a wrong guess. `zone` is the offset of the clock whose dates stay the same. */
  | { readonly kind: 'year'; readonly years: number; readonly zone: Micros }
  /** The zone was a wrong guess. Times that state their own zone stay. */
  | { readonly kind: 'zone'; readonly by: Micros };

/** The one place that knows how an input's printed times, which may lack a year and a zone, map to UTC. */
export interface InputClock {
  /** The year of the latest event, while it is only a guess. */
  readonly assumedYear: number | undefined;
  /** The zone of the log's own clock, once it is known to be other than UTC. It can change as the log is read. */
  readonly shownZone: Zone | undefined;
  /** Whether it has given times without a zone, and nothing in the log has shown which zone they are in. */
  readonly isZoneAssumed: boolean;
  /** The offset that the log has shown for its own clock, or else the one that its times print, unless that is zero. */
  readonly statedZone: Micros | undefined;
  /** Improves the guess from what other inputs show. A year that the log itself states later still wins. */
  shiftAssumedYear(years: number): void;
  /** The same for the zone, while it is assumed. */
  assumeZone(offset: Micros): void;
  /** Those since the last call, oldest first. They apply to every event that the input had given by that call. */
  takeCorrections(): TimeCorrection[];
}

export function correctTime(time: Micros, correction: TimeCorrection, isLocalTime: boolean): Micros {
  if (correction.kind === 'zone') return isLocalTime ? time + correction.by : time;
  if (correction.kind === 'first-time') return correction.time;
  return addYears(time + correction.zone, correction.years) - correction.zone;
}
