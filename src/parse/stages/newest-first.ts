import type { ByteString } from '../../model/byte-string';
import { type ParseContext, turnedRound } from '../context';
import { manifest } from '../formats/banner';
import { isClusterLine } from '../formats/cluster';
import { mayBeExported } from '../records/exported-event';
import { HeldLines, MAX_TITLE_LINES, type HeldLine, type LineSink, type LineStage, type StageOptions } from './stage';

/** Times that sort as text, from the most precise down. A line is compared with the last that had the same kind. */
const TIME_FORMS = [
  /\b[IWEF](\d{4} \d\d:\d\d:\d\d\.\d{6}) /,
  /"(?:ts|timestamp|__REALTIME_TIMESTAMP)\\?" ?: ?"?(\d{10}[\d.]*)/,
  /(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.]*)/,
  /^[^ ]{1,24} {1,2}(\d\d? \d\d:\d\d:\d\d)/,
];
/** The time by which Google Cloud and Log Analytics sort. It may come after a request's body, which has dates too. */
const SORTED_TIME =
  /^(?=.*"(?:insertId|logName|TimeGenerated)":).*"(?:timestamp|TimeGenerated)": ?"(\d{4}-[\d:.T-]{14,24})/;
const SORTED_FORM = TIME_FORMS.length;
const TRACE_PART = /Trace\[(\d{1,20})\]: +(\\?"|-|\[)/;
/** The order is judged on this many steps in time, or on this much input if it has fewer. */
const SAMPLE_STEPS = 24;
const SAMPLE_BYTES = 128 * 1024;

/** Holds the first lines to see which way time runs. A log that has its newest lines first is held whole, and turned. */
export class NewestFirst implements LineStage {
  private order: 'unknown' | 'oldest first' | 'newest first' = 'unknown';
  private readonly held: HeldLines;
  private readonly lastTimes: string[] = [];
  /** Which part of each trace came first. */
  private readonly traceStarts = new Map<string, 'header' | 'step'>();
  private forward = 0;
  private backward = 0;

  constructor(
    private readonly next: LineSink,
    private readonly context: ParseContext,
    { input, maxHeldBytes }: StageOptions,
  ) {
    this.held = new HeldLines(
      maxHeldBytes,
      (limit) =>
        `${input} has its newest lines first and is over ${limit}. Turn it round first, with tac or logcli --forward.`,
    );
  }

  add(raw: ByteString, number: number): void {
    if (this.order === 'oldest first') return this.next(raw, number);
    this.held.add(raw, number);
    if (this.order === 'newest first') return this.held.checkLimit();
    // kloupe's own exports are in the order in which they were shown, and API objects hold many times.
    if (!mayBeExported(raw) && !isClusterLine(raw) && !manifest.starts(raw)) this.weigh(raw);
    if (this.forward + this.backward >= SAMPLE_STEPS || this.held.bytes > SAMPLE_BYTES) this.decide(2);
  }

  get isTransparent(): boolean {
    return this.order === 'oldest first';
  }

  flush(): void {
    // Neighbouring lines are often out of order, and a live stream taken for a reversed one would never be shown.
    if (this.order === 'unknown' && this.held.bytes > 0) this.decide(8);
  }

  end(): void {
    if (this.order === 'unknown') this.decide(2);
    if (this.order === 'newest first') {
      const lines = this.held.take();
      // A title above a list of entries stays above them.
      const firstEntry = lines.findIndex(({ raw }) => raw.startsWith('{'));
      const hasTitle = firstEntry > 0 && firstEntry <= MAX_TITLE_LINES && lines.at(-1)!.raw.startsWith('{');
      this.pass(lines.splice(0, hasTitle ? firstEntry : 0));
      this.pass(turn(lines));
    }
    this.order = 'oldest first';
  }

  private weigh(raw: ByteString): void {
    const start = raw.slice(0, 2048);
    const found = timeIn(raw);
    if (found) {
      const last = this.lastTimes[found.form] ?? found.time;
      // A log store sorts its entries exactly, so one step says more there than between a program's lines.
      const weight = found.form === SORTED_FORM ? 2 : 1;
      if (found.time > last) this.forward += weight;
      if (found.time < last) this.backward += weight;
      this.lastTimes[found.form] = found.time;
    }
    const [, id, mark] = TRACE_PART.exec(start) ?? [];
    if (id === undefined) return;
    const part = mark!.endsWith('"') ? 'header' : 'step';
    if (part === 'header' && this.traceStarts.get(id) === 'step') this.backward += 2;
    if (part === 'header' || !this.traceStarts.has(id)) this.traceStarts.set(id, part);
  }

  private decide(leastBackward: number): void {
    const isReversed = this.backward >= leastBackward && this.backward > 3 * this.forward;
    this.order = isReversed ? 'newest first' : 'oldest first';
    if (isReversed) this.context.notify(turnedRound);
    else this.pass(this.held.take());
  }

  private pass(lines: readonly HeldLine[]): void {
    for (const { raw, number } of lines) this.next(raw, number);
  }
}

function timeIn(text: ByteString): { form: number; time: string } | undefined {
  const sorted = text.startsWith('{') ? SORTED_TIME.exec(text)?.[1] : undefined;
  if (sorted !== undefined) return { form: SORTED_FORM, time: sorted };
  const start = text.slice(0, 2048);
  for (const [form, pattern] of TIME_FORMS.entries()) {
    const time = pattern.exec(start)?.[1];
    if (time !== undefined) return { form, time };
  }
  return undefined;
}

/** Some tools reverse lines; others reverse whole entries, whose further lines have no time and stay below the first. */
function turn(lines: HeldLine[]): HeldLine[] {
  const firstOfTrace = lines.findIndex(({ raw }) => TRACE_PART.test(raw));
  const [header, next] = [0, 1].map((offset) => TRACE_PART.exec(lines[firstOfTrace + offset]?.raw ?? ''));
  if (!header?.[2]!.endsWith('"') || header[1] !== next?.[1]) return lines.reverse();
  const entries: HeldLine[][] = [];
  for (const line of lines) {
    if (entries.length === 0 || timeIn(line.raw)) entries.push([line]);
    else entries.at(-1)!.push(line);
  }
  return entries.reverse().flat();
}
