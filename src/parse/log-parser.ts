import type { EventBatch } from '../model/batch';
import type { InputClock } from '../model/input-clock';
import type { Notice } from '../model/notice';
import { FastLane } from './fast/fast-lane';
import { GeneralParser, type GeneralParserOptions } from './general-parser';
import { LineSplitter } from './line-splitter';
import { BatchBuilder } from './scanner/batch-builder';
import { InputWindow } from './scanner/input-window';

export type ParserOptions = GeneralParserOptions;

/** An event that began further back than this is not looked for in the input. */
const HISTORY_BYTES = 256 * 1024;

/**
 * Reads one input: bytes in, and a batch of the events that they complete out.
 *
 *     chunks → LineSplitter → GeneralParser → BatchBuilder
 *                    └────────── FastLane ─────────┘
 */
export class LogParser {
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
