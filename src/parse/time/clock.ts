import type { InputClock, TimeCorrection } from '../../model/input-clock';
import { addYears, DAY, HOUR, MILLISECOND, MINUTE, type Micros, type Zone } from '../../model/time';
import { NamedZone } from './named-zone';
import { isPlausible, startOfDay, yearOf, type Stamp } from './stamp';

/** The zones that are not a whole number of hours from UTC, in hours. */
const ODD_ZONES = [-9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 8.75, 9.5, 10.5, 12.75, 13.75];
const QUARTER_HOUR = 15 * MINUTE;
/** How long a line may take to get its envelope, if the two clocks are to reveal a zone. */
const ENVELOPE_DELAY = MINUTE;
const HALF_YEAR = 183 * DAY;

export interface ClockOptions {
  readonly modified: Micros;
  readonly year?: number;
  readonly zone?: Zone;
}

/** Turns the times that one input prints, which may lack a year and a zone, into UTC. */
export class Clock implements InputClock {
  /** When the current event's envelope was written. */
  envelope: Stamp | undefined;
  /** No line is later than this, give or take a zone. It stands in for the year until the log states one. */
  latest: Micros;
  shownZone: Micros | undefined;
  private zone: Micros;
  private readonly corrections: TimeCorrection[] = [];
  private readonly namedZone: NamedZone | undefined;
  private year = NaN;
  private isYearKnown = false;
  private hasSeenLeapDay = false;
  /** The last date seen, as month * 100 + day if it came without a year, and its midnight. */
  private monthDay = -1;
  private midnight: Micros = NaN;

  constructor(
    private readonly options: ClockOptions,
    private readonly onCorrection: (correction: TimeCorrection) => void,
  ) {
    this.latest = options.modified;
    this.zone = typeof options.zone === 'number' ? options.zone : 0;
    this.namedZone = typeof options.zone === 'string' ? new NamedZone(options.zone) : undefined;
  }

  /** The year in use, if it is a guess. */
  get assumedYear(): number | undefined {
    return this.isYearKnown || Number.isNaN(this.year) ? undefined : this.year;
  }

  /** NaN for no stamp. */
  resolve(stamp: Stamp | undefined): Micros {
    if (stamp === undefined) return NaN;
    const { time, lacks } = stamp;
    if (lacks === 'zone') return this.local(time);
    if (lacks === 'year') {
      const date = new Date(time / MILLISECOND);
      return this.yearless(date.getUTCMonth() + 1, date.getUTCDate(), time % DAY);
    }
    this.learnDate(time);
    return time;
  }

  /** A time with a date, on the log's own clock. */
  local(time: Micros): Micros {
    this.learnDate(time);
    return this.toUtc(time);
  }

  yearless(month: number, day: number, sinceMidnight: Micros): Micros {
    if (this.envelope !== undefined && this.envelope.lacks !== 'year') this.learnDate(this.envelope.time);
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

  shiftAssumedYear(years: number): void {
    if (this.assumedYear === undefined) return;
    this.shiftYears(years);
    this.midnight = addYears(this.midnight, years);
  }

  takeCorrections(): TimeCorrection[] {
    return this.corrections.splice(0);
  }

  correct(correction: TimeCorrection): void {
    this.corrections.push(correction);
    this.onCorrection(correction);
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
    if (month === 2 && day === 29 && !this.isYearKnown && !this.hasSeenLeapDay) {
      this.hasSeenLeapDay = true;
      this.shiftYears(-(this.year % 4));
    }
    this.monthDay = month * 100 + day;
    this.midnight = startOfDay(this.year, month, day);
  }

  private shiftYears(years: number): void {
    if (years === 0) return;
    this.year += years;
    this.correct({ kind: 'year', years, zone: this.zone });
  }

  private toUtc(time: Micros): Micros {
    if (this.namedZone && isPlausible(time)) this.setZone(this.namedZone.offsetAt(time));
    else if (this.envelope?.lacks === 'nothing' && this.options.zone === undefined)
      this.learnZone(time - this.envelope.time);
    return time - this.zone;
  }

  private learnZone(ahead: Micros): void {
    if (!(Math.abs(ahead - this.zone) > ENVELOPE_DELAY)) return;
    const zone = Math.round(ahead / QUARTER_HOUR) * QUARTER_HOUR || 0;
    const hours = zone / HOUR;
    const exists = Number.isInteger(hours) ? hours >= -12 && hours <= 14 : ODD_ZONES.includes(hours);
    if (exists && Math.abs(ahead - zone) <= ENVELOPE_DELAY) this.setZone(zone);
  }

  /** The zone can change, with the season or from stream to stream. Times are shown in the first one found. */
  private setZone(zone: Micros): void {
    this.zone = zone;
    this.shownZone ??= zone;
  }
}
