import type { EventBatch } from '../model/batch';
import type { ByteString } from '../model/byte-string';
import type { InputClock } from '../model/input-clock';
import type { Notice } from '../model/notice';
import { GeneralParser } from './general-parser';
import { MAX_HELD_BYTES } from '../model/limits';
import { DAY, type Micros, type Zone } from '../model/time';
import { Documents } from './stages/documents';
import { FastLane } from './fast/fast-lane';
import { formatOf } from './formats';
import { traceTail } from './formats/trace';
import { Indexer, type ParserSink } from './records/indexer';
import type { LineStage } from './stages/stage';
import { LineSplitter } from './line-splitter';
import { NewestFirst } from './stages/newest-first';
import { RecordReader } from './records/record-reader';
import { BatchBuilder } from './scanner/batch-builder';
import { InputWindow } from './scanner/input-window';
import { isPlausible, monthNumber, startOfDay } from './time/stamp';

export type { ParserSink };

export interface ParserOptions {
  /** The name to show for the input. */
  input: string;
  /** When the input last changed, or now. It gives the year to a log that states none. */
  modified: Micros;
  year?: number;
  zone?: Zone;
  /** For input that must be held whole before it can be read. Past it, `write` throws a UserError. */
  maxBufferedBytes?: number;
}

const TRACE_DATE = / \((?:(\d\d)-(\w{3})-(\d{4})|started: (\d{4})-(\d\d)-(\d\d)) \d\d:/;

/**
 * Reads one input, from bytes to whole events:
 *
 *     chunks → LineSplitter → Documents → NewestFirst → RecordReader (Unwrapper → Assembler) → Indexer → sink
 *                    └──────────────────────── FastLane ────────────────────────────────────────┘
 */
export class LogParser {
  private readonly indexer: Indexer;
  private readonly stages: LineStage;
  private readonly splitter: LineSplitter;
  private isFirstChunk = true;

  constructor(options: ParserOptions, sink: ParserSink) {
    const indexer = (this.indexer = new Indexer(options.input, options, sink));
    const holding = {
      input: options.input,
      maxHeldBytes: Math.min(options.maxBufferedBytes ?? Infinity, MAX_HELD_BYTES),
    };
    this.stages = new Documents(new NewestFirst(new RecordReader(indexer), indexer, holding), indexer, holding);
    this.splitter = new LineSplitter(this.stages, new FastLane(indexer, () => this.stages.clearWay()), indexer);
  }

  /** The year of the latest event, while it is only a guess. */
  get assumedYear(): number | undefined {
    return this.indexer.clock.assumedYear;
  }

  /** Improves the guess from what other inputs show. A year that the log itself states later still wins. */
  shiftAssumedYear(years: number): void {
    this.indexer.clock.shiftAssumedYear(years);
  }

  /** A chunk may be cut at any byte, and may follow `end` when a file has grown. */
  write(chunk: ByteString): void {
    if (this.isFirstChunk) this.lookAheadForYear(chunk);
    this.isFirstChunk = false;
    this.splitter.write(chunk);
  }

  /** The input is idle: releases what is complete, and keeps half lines and open traces. */
  flush(): void {
    const { halfLine } = this.splitter;
    const format = formatOf(halfLine);
    this.stages.flush(halfLine !== '' && (format === undefined || format === traceTail));
    this.indexer.admitAssumptions();
  }

  end(): void {
    this.splitter.end();
    this.stages.end();
    this.indexer.admitAssumptions();
  }

  /** Spares the first screen a wrong year. The trace settles the matter when its turn comes. */
  private lookAheadForYear(chunk: ByteString): void {
    const [, day, month, year, ...old] = TRACE_DATE.exec(chunk) ?? [];
    const date = month
      ? startOfDay(Number(year), monthNumber(month), Number(day))
      : startOfDay(Number(old[0]), Number(old[1]), Number(old[2]));
    if (isPlausible(date)) this.indexer.clock.latest = date + DAY;
  }
}

/** An event that began further back than this is not looked for in the input. */
const HISTORY_BYTES = 256 * 1024;

/**
 * Reads one input: bytes in, and a batch of the events that they complete out.
 *
 *     chunks → LineSplitter → GeneralParser → BatchBuilder
 *                    └────────── FastLane ─────────┘
 */
export class BatchParser {
  readonly clock: InputClock;
  private readonly window = new InputWindow();
  private readonly batch = new BatchBuilder(this.window);
  private readonly general: GeneralParser;
  private readonly splitter: LineSplitter;

  constructor(options: ParserOptions, notice: (notice: Notice) => void) {
    const general = (this.general = new GeneralParser(options, {
      event: (event) => this.batch.add(event),
      correctTimes: (correction) => this.batch.correctTimes(correction),
      notice,
    }));
    this.clock = general.clock;
    this.splitter = new LineSplitter(general, new FastLane(general.indexer, () => general.drain()), general.indexer);
  }

  /** A chunk may be cut at any byte, and may follow `end` when a file has grown. */
  write(chunk: Buffer): EventBatch {
    const { window, batch } = this;
    const text = chunk.toString('latin1');
    if (window.end === 0) this.general.lookAheadForYear(text);
    window.append(chunk, Math.max(batch.nextOffset, window.end - HISTORY_BYTES));
    return this.collect(() => this.splitter.write(text));
  }

  /** The input is idle: releases what is complete, and keeps half lines and open traces. */
  flush(): EventBatch {
    return this.collect(() => this.general.flush(this.splitter.halfLine));
  }

  end(): EventBatch {
    return this.collect(() => {
      this.splitter.end();
      this.general.end();
      this.batch.nextOffset = this.window.end;
    });
  }

  private collect(parse: () => void): EventBatch {
    this.batch.clear();
    parse();
    this.batch.close();
    return this.batch;
  }
}
