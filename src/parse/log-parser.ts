import type { ByteString } from '../model/byte-string';
import { DAY, type Micros } from '../model/time';
import { Assembler } from './assembler';
import { readExportedEvent, type ExportedEvent } from './exported-event';
import { formatOf } from './formats';
import { plain } from './formats/plain';
import { Indexer, type ParserSink } from './indexer';
import { newLine, type Line } from './line';
import { LineSplitter } from './line-splitter';
import { LogRecord } from './log-record';
import { isPlausible, monthNumber, startOfDay } from './syntax/dates';

export type { ParserSink };

export interface ParserOptions {
  /** The name to show for the input. */
  input: string;
  /** When the input last changed, or now. It gives the year to a log that states none. */
  modified: Micros;
  year?: number;
  zone?: Micros;
  /** For input that must be held whole before it can be read. Past it, `write` throws a UserError. */
  maxBufferedBytes?: number;
}

const TRACE_DATE = / \((?:(\d\d)-(\w{3})-(\d{4})|started: (\d{4})-(\d\d)-(\d\d)) \d\d:/;

/** Reads one input, from bytes to whole events: split into lines, join into records, index. */
export class LogParser {
  private readonly indexer: Indexer;
  private readonly assembler: Assembler;
  private readonly splitter: LineSplitter;
  private isFirstChunk = true;

  constructor(options: ParserOptions, sink: ParserSink) {
    this.indexer = new Indexer(options.input, options, sink);
    this.assembler = new Assembler((record) => this.indexer.add(record), this.indexer);
    this.splitter = new LineSplitter((raw, number) => this.addLine(raw, number), this.indexer);
  }

  /** A chunk may be cut at any byte. */
  write(chunk: ByteString): void {
    if (this.isFirstChunk) this.lookAheadForYear(chunk);
    this.isFirstChunk = false;
    this.splitter.write(chunk);
  }

  /** The input is idle: releases what is complete, and keeps half lines and open traces. */
  flush(): void {
    const { halfLine } = this.splitter;
    if (halfLine === '' || formatOf(halfLine)) this.assembler.flush();
    this.indexer.admitAssumptions();
  }

  end(): void {
    this.splitter.end();
    this.assembler.end();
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

  private addLine(raw: ByteString, number: number): void {
    const line = readLine(raw, number);
    const exported = line.format ? undefined : readExportedEvent(line.text);
    if (exported) this.reopen(exported, number);
    else this.assembler.add(line);
  }

  private reopen(exported: ExportedEvent, number: number): void {
    this.assembler.end();
    const lines = exported.raw.split('\n').map((raw) => readLine(raw, number));
    const isBlank = (line: Line): boolean => line.text.trim() === '';
    const [first, ...others] = lines.slice(
      Math.max(
        0,
        lines.findIndex((line) => !isBlank(line)),
      ),
    );
    const record = new LogRecord(first!, first!.format ?? plain);
    for (const line of others) {
      if (isBlank(line)) record.addBlank(line);
      else record.add(line);
    }
    record.raw = exported.raw === record.text ? undefined : exported.raw;
    this.indexer.add(record, exported);
  }
}

function readLine(raw: ByteString, number: number): Line {
  const line = newLine(raw, number);
  if (raw.endsWith('\r')) line.text = raw.slice(0, -1);
  line.format = formatOf(line.text);
  return line;
}
