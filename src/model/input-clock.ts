import { addYears, type Micros } from './time';

/** What an input revealed about its times after some of its events had been passed on. */
export type TimeCorrection =
  /** The events so far had no time, and take the input's first. */
  | { readonly kind: 'first-time'; readonly time: Micros }
  /** The year was a wrong guess. `zone` is the offset of the clock whose dates stay the same. */
  | { readonly kind: 'year'; readonly years: number; readonly zone: Micros };

/** The one place that knows how an input's printed times, which may lack a year and a zone, map to UTC. */
export interface InputClock {
  /** The year of the latest event, while it is only a guess. */
  readonly assumedYear: number | undefined;
  /** How far the log's own clock is ahead of UTC, once that is known. */
  readonly shownZone: Micros | undefined;
  /** Improves the guess from what other inputs show. A year that the log itself states later still wins. */
  shiftAssumedYear(years: number): void;
  /** Those since the last call, oldest first. They apply to every event that the input had given by that call. */
  takeCorrections(): TimeCorrection[];
}

export function correctTime(time: Micros, correction: TimeCorrection): Micros {
  if (correction.kind === 'first-time') return correction.time;
  return addYears(time + correction.zone, correction.years) - correction.zone;
}
