import type { TimeCorrection } from '../../model/time-correction';
import { addYears, DAY, MILLISECOND, type Micros } from '../../model/time';
import { isPlausible, startOfDay, yearOf, type Stamp } from './stamp';
import { InputZone, type ZoneOptions } from './zone';

const HALF_YEAR = 183 * DAY;

export interface ClockOptions extends ZoneOptions {
  readonly modified: Micros;
  readonly year?: number;
}

/** Turns the times that one input prints, which may lack a year and a zone, into UTC. */
export class Clock {
  /** When the current event's envelope was written. */
  private envelope: Stamp | undefined;
  /** No line is later than this, apart from its zone's offset. The year is guessed from it until the log states one. */
  latestPossible: Micros;
  /** Whether the last time that a record printed was printed without a zone. */
  isLocal = false;
  readonly zone: InputZone;
  private year = NaN;
  private yearsPassed = 0;
  private isYearKnown = false;
  private hasSeenLeapDay = false;
  /** The last date that came without a year, as month * 100 + day. */
  private monthDay = -1;
  /** The start of the last day seen. */
  private midnight: Micros = NaN;

  /** `correct` is called when the times that were given out so far turn out to be wrong. */
  constructor(
    private readonly options: ClockOptions,
    private readonly correct: (correction: TimeCorrection) => void,
  ) {
    this.latestPossible = options.modified;
    this.zone = new InputZone(options, (by) => correct({ kind: 'zone', by }));
  }

  /** The year of the first line, as `--year` would give it, if it is a guess. */
  get assumedYear(): number | undefined {
    return this.isYearKnown || Number.isNaN(this.year) ? undefined : this.year - this.yearsPassed;
  }

  startEvent(stream: string, envelope: Stamp | undefined): void {
    this.zone.stream = stream;
    this.envelope = envelope;
  }

  /** The UTC of a time that a record prints. NaN for no stamp. */
  resolve(stamp: Stamp | undefined): Micros {
    if (stamp === undefined) return NaN;
    if (stamp.lacks !== 'nothing') return this.toUtc(this.withYear(stamp));
    this.isLocal = false;
    this.zone.seeZonedTime(stamp, this.envelope);
    return this.withYear(stamp);
  }

  /** The UTC of a time that has neither year nor zone, as klog's. */
  yearless(month: number, day: number, sinceMidnight: Micros): Micros {
    return this.toUtc(this.midnightOf(month, day) + sinceMidnight);
  }

  /** For an event that prints no time itself. NaN if it has no envelope with one. */
  envelopeTime(): Micros {
    if (this.envelope === undefined) return NaN;
    const time = this.withYear(this.envelope);
    return this.envelope.lacks === 'nothing' ? time : this.zone.envelopeToUtc(time, this.envelope);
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

  /** Improves the guess from what other inputs show. A year that the log itself states later still wins. */
  shiftAssumedYear(years: number): void {
    if (this.assumedYear === undefined) return;
    this.shiftYears(years);
    this.midnight = addYears(this.midnight, years);
  }

  private toUtc(local: Micros): Micros {
    if (!isPlausible(local)) return NaN;
    this.isLocal = true;
    return this.zone.toUtc(local, this.envelope);
  }

  private withYear({ time, lacks }: Stamp): Micros {
    if (lacks !== 'year') {
      this.learnDate(time);
      return time;
    }
    const date = new Date(time / MILLISECOND);
    return this.midnightOf(date.getUTCMonth() + 1, date.getUTCDate()) + (time % DAY);
  }

  private midnightOf(month: number, day: number): Micros {
    if (this.envelope !== undefined && this.envelope.lacks !== 'year') this.learnDate(this.envelope.time);
    if (month * 100 + day !== this.monthDay) this.changeDay(month, day);
    return this.midnight;
  }

  private changeDay(month: number, day: number): void {
    if (Number.isNaN(this.year)) {
      this.isYearKnown = this.options.year !== undefined;
      const limit = this.latestPossible + DAY;
      this.year = this.options.year ?? yearOf(limit) - (startOfDay(yearOf(limit), month, day) > limit ? 1 : 0);
    } else {
      // A step back of over half a year means New Year. A step forward is real, unless it is nearly a whole year:
      // then it is a late line from before New Year.
      const step = startOfDay(this.year, month, day) - this.midnight;
      const years = step < -HALF_YEAR ? 1 : step > 330 * DAY ? -1 : 0;
      this.year += years;
      this.yearsPassed += years;
    }
    // 29 February shows that the guessed year must be a leap year.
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
    this.correct({ kind: 'year', years, zone: this.zone.offset });
  }
}
