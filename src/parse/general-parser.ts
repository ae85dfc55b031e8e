import type { ByteString } from '../model/byte-string';
import { MAX_HELD_BYTES } from '../model/limits';
import { DAY } from '../model/time';
import { formatOf } from './formats';
import { traceTail } from './formats/trace';
import { Indexer, type EventSink } from './records/indexer';
import { RecordReader } from './records/record-reader';
import { Documents } from './stages/documents';
import { NewestFirst } from './stages/newest-first';
import type { LineStage } from './stages/stage';
import type { Clock, ClockOptions } from './time/clock';
import { isPlausible, monthNumber, startOfDay } from './time/stamp';

export interface GeneralParserOptions extends ClockOptions {
  /** The name to show for the input. */
  readonly input: string;
  /** For input that must be held whole before it can be read. Past it, `add` throws a UserError. */
  readonly maxBufferedBytes?: number;
}

const TRACE_DATE = / \((?:(\d\d)-(\w{3})-(\d{4})|started: (\d{4})-(\d\d)-(\d\d)) \d\d:/;

/**
 * Reads the lines of one input, in any format, into whole events:
 *
 *     lines → Documents → NewestFirst → RecordReader (Unwrapper → Assembler) → Indexer → sink
 */
export class GeneralParser {
  readonly indexer: Indexer;
  readonly clock: Clock;
  private readonly stages: LineStage;

  constructor(options: GeneralParserOptions, sink: EventSink) {
    const indexer = (this.indexer = new Indexer(options.input, options, sink));
    const limit = {
      input: options.input,
      maxHeldBytes: Math.min(options.maxBufferedBytes ?? Infinity, MAX_HELD_BYTES),
    };
    this.clock = indexer.clock;
    this.stages = new Documents(new NewestFirst(new RecordReader(indexer), indexer, limit), indexer, limit);
  }

  /** Spares the first screen a wrong year. The trace settles the matter when its turn comes. */
  lookAheadForYear(firstChunk: ByteString): void {
    const [, day, month, year, ...old] = TRACE_DATE.exec(firstChunk) ?? [];
    const date = month
      ? startOfDay(Number(year), monthNumber(month), Number(day))
      : startOfDay(Number(old[0]), Number(old[1]), Number(old[2]));
    if (isPlausible(date)) this.clock.latest = date + DAY;
  }

  /** `number` counts the input's lines from 1. */
  add(line: ByteString, number: number): void {
    this.stages.add(line, number);
  }

  /** A record that names no stream starts next. True if nothing is held any more, so that it may bypass this parser. */
  drain(): boolean {
    return this.stages.drain();
  }

  /** The input is idle: releases what is complete, and keeps open traces and what `halfLine` may continue. */
  flush(halfLine: ByteString): void {
    const format = formatOf(halfLine);
    this.stages.flush(halfLine !== '' && (format === undefined || format === traceTail));
  }

  end(): void {
    this.stages.end();
  }
}
