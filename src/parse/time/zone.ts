import {
  addYears,
  DAY,
  fromLocal,
  HOUR,
  MINUTE,
  nearestZone,
  ZONE_STEP,
  type Micros,
  type Zone,
  type ZonePeriod,
} from '../../model/time';
import { isPlausible, yearOf, type Stamp } from './stamp';

/** Two clocks reveal a zone only if they were read within this of each other. */
const NEAR = MINUTE;

/**
 * Finds the zone of the times that an input prints without one. The evidence, from the strongest down: `--tz`; an
 * envelope's clock; a zone that a record prints for its own clock; a neighbouring record whose time has a zone.
 */
export class LocalZone {
  /** How far the latest record's clock is ahead of UTC. */
  offset: Micros = 0;
  shown: Zone | undefined;
  /** The stream of the record that is being read. */
  stream = '';
  /** An offset other than zero that rests on neighbouring records, which the user must be told. */
  inferred: Micros | undefined;
  private isKnown: boolean;
  private hasGivenTimes = false;
  private hasConflict = false;
  private printedOffset: Micros | undefined;
  /** That of an envelope that prints no zone, such as the journal's. A container on the same host may keep UTC. */
  private envelopeOffset: Micros | undefined;
  private hasComparedEnvelope = false;
  /** What moves a yearless envelope's time into the log's year. */
  private envelopeYears: Micros = 0;
  /** Changes of offset are shown for the first stream only, since streams may be in different zones. */
  private shownStream: string | undefined;
  private lastShownTime: Micros = NaN;
  private readonly previous = { time: NaN, isLocal: false, printedOffset: 0, stream: '' };
  /** An offset that one pair of neighbours suggested. A silence of whole hours looks the same, so it takes two. */
  private candidate: Micros | undefined;
  private namedStep = NaN;

  /** `moveTimes` is told when the local times given out so far turn out to be off. */
  constructor(
    private readonly given: Zone | undefined,
    private readonly moveTimes: (by: Micros) => void,
  ) {
    this.shown = given;
    this.isKnown = given !== undefined;
  }

  get isAssumed(): boolean {
    return this.hasGivenTimes && !this.isKnown;
  }

  /** Whether neighbouring records disagree with the assumed zone, without settling on another. */
  get isUnclear(): boolean {
    return this.isAssumed && this.hasConflict;
  }

  get stated(): Micros | undefined {
    return this.isKnown ? this.offset : this.printedOffset;
  }

  toUtc(local: Micros, envelope: Stamp | undefined): Micros {
    if (this.given !== undefined) return local - this.givenOffset(local, this.given);
    if (envelope === undefined) this.compareWithPrevious(local, true, 0);
    else if (envelope.lacks !== 'nothing') this.compareWithLocalEnvelope(local, envelope);
    else this.learn(nearestZone(local - envelope.time, NEAR));
    this.hasGivenTimes = true;
    const time = local - this.offset;
    if (this.stream === (this.shownStream ??= this.stream)) this.lastShownTime = time;
    return time;
  }

  envelopeToUtc(local: Micros): Micros {
    if (this.given !== undefined) return local - this.givenOffset(local, this.given);
    this.hasGivenTimes = true;
    return local - (this.envelopeOffset ??= this.offset);
  }

  seeZonedTime({ time, offset = 0 }: Stamp, envelope: Stamp | undefined): void {
    if (this.given !== undefined || !isPlausible(time)) return;
    if (offset !== 0) this.printedOffset = offset;
    if (envelope === undefined) return this.compareWithPrevious(time, false, offset);
    const found = envelope.lacks === 'nothing' ? undefined : nearestZone(this.inYearOf(time, envelope) - time, NEAR);
    if (found === undefined) return;
    if (!this.isKnown) this.infer(this.offset + found - (this.envelopeOffset ?? this.offset));
    this.envelopeOffset = found;
  }

  /** The record that is being read has shown the offset of its own clock. */
  learn(offset: Micros | undefined): void {
    if (offset === undefined || this.given !== undefined) return;
    this.assume(offset);
    this.isKnown = true;
    this.change(offset);
  }

  assume(offset: Micros): void {
    const shift = offset - this.offset;
    if (this.isKnown || shift === 0) return;
    this.offset = offset;
    this.shown = offset || undefined;
    if (this.envelopeOffset !== undefined) this.envelopeOffset += shift;
    this.lastShownTime -= shift;
    if (this.hasGivenTimes) this.moveTimes(-shift);
  }

  private infer(offset: Micros): void {
    if (!this.isKnown && offset !== 0) this.inferred = offset;
    this.learn(offset);
  }

  /** The clock was put forward or back, or another stream has another zone. */
  private change(offset: Micros): void {
    if (offset === this.offset) return;
    this.offset = offset;
    if (this.shownStream === undefined) this.shown = offset || undefined;
    if (this.stream !== this.shownStream) return;
    const periods: readonly ZonePeriod[] =
      typeof this.shown === 'object' ? this.shown : [{ from: -Infinity, offset: Number(this.shown ?? 0) }];
    const last = periods.at(-1)!;
    const isSeason = offset !== last.offset && Math.abs(offset - last.offset) <= HOUR;
    if (isSeason && this.lastShownTime > last.from + DAY)
      this.shown = [...periods, { from: this.lastShownTime + 1, offset }];
  }

  /** The hour that autumn repeats is known by the clock going back. */
  private givenOffset(local: Micros, zone: Zone): Micros {
    const step = Math.floor(local / ZONE_STEP);
    if (step !== this.namedStep) {
      const later = local - fromLocal(local, zone, 'latest');
      const hasGoneBack = step < this.namedStep - 1 || (this.offset === later && !Number.isNaN(this.namedStep));
      this.offset = hasGoneBack ? later : local - fromLocal(local, zone, 'earliest');
      this.namedStep = step;
    }
    return this.offset;
  }

  /** Two clocks without a zone show only how far apart they are. Until more is known, the first record's is UTC. */
  private compareWithLocalEnvelope(local: Micros, envelope: Stamp): void {
    const lead = this.inYearOf(local, envelope) - local;
    if (!this.isKnown && !this.hasComparedEnvelope) {
      const found = nearestZone(lead, NEAR);
      if (found === undefined) return;
      if (found !== 0 && this.envelopeOffset !== undefined) this.moveTimes(-found);
      this.envelopeOffset = this.offset + found;
      this.hasComparedEnvelope = true;
    }
    this.change(nearestZone((this.envelopeOffset ?? this.offset) - lead, NEAR) ?? this.offset);
  }

  private inYearOf(near: Micros, { time, lacks }: Stamp): Micros {
    if (lacks !== 'year') return time;
    if (Math.abs(time + this.envelopeYears - near) > DAY) {
      this.envelopeYears = addYears(time, yearOf(near) - yearOf(time)) - time;
    }
    return time + this.envelopeYears;
  }

  private compareWithPrevious(time: Micros, isLocal: boolean, printedOffset: Micros): void {
    const { previous } = this;
    if (previous.isLocal !== isLocal && previous.stream === this.stream && !Number.isNaN(previous.time)) {
      this.weigh(isLocal ? time - previous.time : previous.time - time, printedOffset || previous.printedOffset);
    }
    previous.time = time;
    previous.isLocal = isLocal;
    previous.printedOffset = printedOffset;
    previous.stream = this.stream;
  }

  /** `ahead` is a local time less its neighbour's time in UTC; `printed` is the offset in which that was written. */
  private weigh(ahead: Micros, printed: Micros): void {
    const found = nearestZone(ahead, NEAR);
    if (printed !== 0 && Math.abs(ahead - printed) < ZONE_STEP) this.infer(printed);
    else if (found !== undefined && (found === this.offset || found === this.candidate)) this.infer(found);
    else this.hasConflict ||= printed !== 0 || found !== undefined;
    this.candidate = found;
  }
}
