import { DAY, MILLISECOND, MINUTE, type Micros } from '../../model/time';

/** Offsets change only on a quarter of an hour. */
const STEP = 15 * MINUTE;

/** Not abbreviations such as IST, which mean different zones in different countries. */
export function isZoneName(text: string): boolean {
  try {
    new NamedZone(text);
    return text.includes('/');
  } catch {
    return false;
  }
}

/** A zone such as `Europe/Berlin`, whose offset depends on the date. */
export class NamedZone {
  private readonly format: Intl.DateTimeFormat;
  private step = NaN;
  private offset: Micros = NaN;

  constructor(name: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  }

  /** For the times of one log, in order. The hour that autumn repeats is known by the clock going back. */
  offsetAt(local: Micros): Micros {
    const step = Math.floor(local / STEP);
    if (step === this.step || Number.isNaN(step)) return this.offset;
    const [before, after] = [this.offsetAtInstant(local - DAY), this.offsetAtInstant(local + DAY)];
    const hasChanged = this.offset === after || step < this.step - 1;
    const candidates = hasChanged ? [after, before] : [before, after];
    this.step = step;
    return (this.offset = candidates.find((offset) => this.offsetAtInstant(local - offset) === offset) ?? before);
  }

  private offsetAtInstant(time: Micros): Micros {
    const [, sign, hours, minutes] = /GMT([+-])(\d\d):(\d\d)/.exec(this.format.format(time / MILLISECOND)) ?? [];
    return sign === undefined ? 0 : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE;
  }
}
