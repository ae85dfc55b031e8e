import { DAY, HOUR, MINUTE, type Micros } from '../model/time';
import { addYears, isPlausible, startOfDay, yearOf } from './syntax/dates';

/** Every time zone is a whole number of these from UTC. */
const ZONE_STEP = 15 * MINUTE;
const LARGEST_ZONE = 14 * HOUR;
/** How long a line may take to get its envelope, if the two clocks are to reveal a zone. */
const ENVELOPE_DELAY = 2 * MINUTE;
const HALF_YEAR = 183 * DAY;

export interface ClockOptions {
  readonly modified: Micros;
  readonly year?: number;
  readonly zone?: Micros;
}

export interface ClockListener {
  zone(offset: Micros): void;
  /** Every time given out so far is wrong, in the way that `correct` undoes. */
  revise(correct: (time: Micros) => Micros): void;
}

/** Turns the times that one input prints, which may lack a year and a zone, into UTC. */
export class Clock {
  /** When the current event's envelope was written; NaN if unknown. */
  envelopeTime: Micros = NaN;
  /** No line is later than this, give or take a zone. It stands in for the year until the log states one. */
  latest: Micros;
  private zone: Micros;
  private year = NaN;
  private isYearKnown = false;
  /** The last date seen, as month * 100 + day if it came without a year, and its midnight. */
  private monthDay = -1;
  private midnight: Micros = NaN;

  constructor(
    private readonly options: ClockOptions,
    private readonly listener: ClockListener,
  ) {
    this.latest = options.modified;
    this.zone = options.zone ?? 0;
  }

  /** The year in use, if it is a guess. */
  get assumedYear(): number | undefined {
    return this.isYearKnown || Number.isNaN(this.year) ? undefined : this.year;
  }

  /** A time that states its zone. */
  exact(time: Micros): Micros {
    this.learnDate(time);
    return time;
  }

  /** A time with a date, on the log's own clock. */
  local(time: Micros): Micros {
    this.learnDate(time);
    return this.toUtc(time);
  }

  yearless(month: number, day: number, sinceMidnight: Micros): Micros {
    if (!Number.isNaN(this.envelopeTime)) this.learnDate(this.envelopeTime);
    if (month * 100 + day !== this.monthDay) this.moveTo(month, day);
    return this.toUtc(this.midnight + sinceMidnight);
  }

  /** Takes the year from a full date found at this point of the log. */
  learnDate(time: Micros): void {
    if (this.options.year !== undefined || !isPlausible(time)) return;
    if (this.isYearKnown && Math.abs(time - this.midnight) < 2 * DAY) return;
    if (this.assumedYear !== undefined) this.shiftYears(Math.round((time - this.midnight) / (2 * HALF_YEAR)));
    this.isYearKnown = true;
    this.year = yearOf(time);
    this.midnight = time - (time % DAY);
    this.monthDay = -1;
  }

  private moveTo(month: number, day: number): void {
    if (Number.isNaN(this.year)) {
      this.isYearKnown = this.options.year !== undefined;
      const limit = this.latest + DAY;
      this.year = this.options.year ?? yearOf(limit) - (startOfDay(yearOf(limit), month, day) > limit ? 1 : 0);
    } else {
      // A log may be silent for most of a year, but it steps back only by a little.
      const step = startOfDay(this.year, month, day) - this.midnight;
      if (step < -HALF_YEAR) this.year++;
      else if (step > 330 * DAY) this.year--;
    }
    if (month === 2 && day === 29 && !this.isYearKnown) this.shiftYears(-(this.year % 4));
    this.monthDay = month * 100 + day;
    this.midnight = startOfDay(this.year, month, day);
  }

  private shiftYears(years: number): void {
    if (years === 0) return;
    const { zone } = this;
    this.year += years;
    this.listener.revise((time) => addYears(time + zone, years) - zone);
  }

  private toUtc(time: Micros): Micros {
    const ahead = time - this.envelopeTime;
    if (Math.abs(ahead - this.zone) > ENVELOPE_DELAY && this.options.zone === undefined) {
      const zone = Math.round(ahead / ZONE_STEP) * ZONE_STEP || 0;
      if (Math.abs(ahead - zone) <= ENVELOPE_DELAY && Math.abs(zone) <= LARGEST_ZONE) {
        this.zone = zone;
        this.listener.zone(zone);
      }
    }
    return time - this.zone;
  }
}
