import { NO_FIELDS, type Fields } from '../../model/fields';
import { MAX_SPAN_DEPTH } from '../../model/limits';
import { DAY, MILLISECOND, type Micros } from '../../model/time';
import type { Trace, TraceStep } from '../../model/trace';
import { parseDuration } from '../../text/duration';
import { closingQuote, unescapeText } from '../syntax/pairs';
import { monthNumber, readClock, readDateTime, readStamp, startOfDay } from '../time/stamp';

const ID = /^Trace(?:\[(\d+)\]:)? +/;
const LINE_BREAK = /\nTrace\[\d+\]: +/;
const NEW_TAIL = /^\((\d\d)-(\w{3})-(\d{4}) (\d\d:\d\d:\d\d\.\d+)\)/;
const OLD_TAIL = /^\(started:? (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[.\d]*)/;
const TOTAL = /\(total time: ([^\s()]{1,40})\):?\s*$/;
const OLD_STEP = /^(?:"[^\n]*" )?\[([^\s\]]+)\] \[([^\s\]]+)\] ([^]*)/;
const STEP_TAIL = / (-?\d{1,15})ms \((\d\d:\d\d:\d\d\.\d{3})\)(\]*)\s*$/y;
/** Clocks and durations are each cut to whole milliseconds. */
const ROUNDING_MS = 3;

interface PrintedTrace {
  readonly trace: Trace;
  /** The first line. */
  readonly headline: string;
  /** On the log's own clock; NaN if that part of the header is missing. */
  readonly started: Micros;
  /** The offset of that clock from UTC, which the form before Kubernetes 1.19 prints. */
  readonly offset: Micros | undefined;
}

interface Header {
  readonly operation: string;
  readonly fields: Fields;
  readonly started: Micros;
  readonly totalMs: number;
  readonly isOldForm: boolean;
  readonly offset?: Micros;
}

type Step = { -readonly [Key in keyof TraceStep]: TraceStep[Key] } & { steps: Step[] };

const NO_HEADER: Header = { operation: '', fields: NO_FIELDS, started: NaN, totalMs: NaN, isOldForm: false };

/** Reads a block that starts with `Trace`, whichever of its lines are missing or cut short. */
export function readTrace(block: string): PrintedTrace {
  const [prefix = '', id = ''] = ID.exec(block) ?? [];
  const lines = block.slice(prefix.length).split(id === '' ? '\n' : LINE_BREAK);
  const headline = prefix + lines[0]!.split('\n', 1)[0]!;
  const header = lines[0]!.startsWith('"') ? readHeader(lines.shift()!) : NO_HEADER;
  const body = new Body(header.started);
  for (const line of lines) body.add(line);

  const [first, second] = header.isOldForm ? [header.totalMs, body.endMs] : [body.endMs, header.totalMs];
  const totalMs = [first, second].find((ms) => ms >= 0) ?? body.longestMs;
  if (!body.all.every((step) => clockFits(step, totalMs))) for (const step of body.all) delete step.clockMs;
  // The old form leaves END out when little time passed after the last step.
  const complete = !body.isDamaged && !Number.isNaN(header.started) && (header.isOldForm || body.endMs >= 0);
  const trace = { id, operation: header.operation, fields: header.fields, totalMs, steps: body.steps, complete };
  return { trace, headline, started: header.started, offset: header.offset };
}

function readHeader(line: string): Header {
  const { name, rest } = splitName(line, 0);
  const total = TOTAL.exec(rest);
  const timesAt = startOfTimes(rest, total?.index ?? rest.length);
  const times = rest.slice(timesAt + 1);
  const [newForm, oldForm] = [NEW_TAIL.exec(times), OLD_TAIL.exec(times)];
  let started = oldForm ? readDateTime(oldForm[1]!) : NaN;
  if (newForm && monthNumber(newForm[2]!) > 0) {
    started = startOfDay(Number(newForm[3]), monthNumber(newForm[2]!), Number(newForm[1])) + readClock(newForm[4]!, 0);
  }
  const fields = timesAt < rest.length ? readTraceFields(rest.slice(1, timesAt)) : wholeFields(rest.slice(1));
  const offset = oldForm ? readStamp(times.slice(times.indexOf(' ') + 1))?.offset : undefined;
  const totalMs = parseDuration(total?.[1] ?? '');
  return { operation: name, fields, started, offset, totalMs, isOldForm: oldForm !== null };
}

/** Of a header that was cut short. Its last value may be half a name, so it is left out. */
function wholeFields(text: string): Fields {
  return new Map([...readTraceFields(text)].slice(0, -1));
}

/** Sought from the right, because a user agent can hold anything. */
function startOfTimes(text: string, before: number): number {
  const at = text.lastIndexOf(' (', before - 2);
  return at >= 0 && /^ \((?:started|\d\d-)/.test(text.slice(at, at + 9)) ? at : text.length;
}

function splitName(line: string, open: number): { name: string; rest: string } {
  const close = closingQuote(line, open);
  if (close < 0) return { name: line.slice(open + 1), rest: '' };
  return { name: unescapeText(line.slice(open + 1, close)), rest: line.slice(close + 1) };
}

function clockFits({ clockMs, printedMs, isSpan }: TraceStep, totalMs: number): boolean {
  if (clockMs === undefined) return true;
  const start = isSpan ? clockMs : clockMs - Math.max(0, printedMs);
  return start >= -ROUNDING_MS && clockMs <= totalMs + ROUNDING_MS;
}

/** Builds the tree of steps. Nesting comes from the brackets, since indentation does not survive a paste. */
class Body {
  readonly steps: Step[] = [];
  readonly all: Step[] = [];
  endMs = NaN;
  longestMs = 0;
  isDamaged = false;
  private readonly openSpans: Step[] = [];

  constructor(private readonly started: Micros) {}

  add(line: string): void {
    if (line.startsWith('---"') || line.startsWith('["')) this.addQuoted(line);
    else this.addUnquoted(line);
  }

  private addQuoted(line: string): void {
    const isSpan = line.startsWith('[');
    const { name, rest } = splitName(line, line.indexOf('"'));
    STEP_TAIL.lastIndex = rest.lastIndexOf(' ', rest.lastIndexOf('ms ('));
    const tail = STEP_TAIL.exec(rest);
    if (!tail) this.isDamaged = true;
    const fields = readTraceFields(rest.slice(1, tail?.index));
    const step: Step = { text: name, fields, isSpan, printedMs: Number(tail?.[1] ?? 0), steps: [] };
    if (tail) step.clockMs = this.sinceStart(readClock(tail[2]!, 0), step);
    this.place(step);
    if (isSpan) this.openSpans.push(step);
    this.openSpans.length = Math.max(0, this.openSpans.length - (tail?.[3]!.length ?? 0));
  }

  private addUnquoted(line: string): void {
    const [, sinceStart = '', own = '', text = ''] = OLD_STEP.exec(line) ?? [];
    const [clockMs, printedMs] = [parseDuration(sinceStart), parseDuration(own)];
    if (Number.isNaN(clockMs + printedMs)) this.isDamaged = true;
    else if (/^END(?:\s|$)/.test(text)) this.endMs = clockMs;
    else this.place({ ...splitUnquoted(text.trimEnd()), isSpan: false, printedMs, clockMs, steps: [] });
  }

  private place(step: Step): void {
    const parent = this.openSpans[Math.min(this.openSpans.length, MAX_SPAN_DEPTH - 1) - 1];
    (parent?.steps ?? this.steps).push(step);
    this.all.push(step);
    this.longestMs = Math.max(this.longestMs, step.printedMs, step.clockMs || 0);
  }

  /** A step's clock has no date: it is taken on the first day that does not put the step before the trace. */
  private sinceStart(clock: Micros, { isSpan, printedMs }: Step): number {
    const earliest = ((isSpan ? 0 : Math.max(0, printedMs)) - ROUNDING_MS) * MILLISECOND;
    const offset = clock - (this.started % DAY);
    return (offset + Math.ceil((earliest - offset) / DAY) * DAY) / MILLISECOND;
  }
}

const KNOWN_KEYS =
  'accept|address|api-group|api-version|attempt|audit-id|client|configuration|continue|count|Depth|encoder|err|error|' +
  'event-count|firstWrite|group|ID|key|len|limit|mediaType|method|name|namespace|operation|protocol|Reason|resource|' +
  'resource-version|resourceVersion|resourceVersionMatch|scope|size|subresource|type|UID|url|user-agent|verb|webhook|writer';
const NEXT_KEY = new RegExp(`,(${KNOWN_KEYS}):`, 'g');
const FIRST_KEY = /^([\w-]+):/;
const START_OF_FIELDS = new RegExp(` (?:${KNOWN_KEYS}):(?! )`);

/**
 * Reads `key:value,key:value`. Nothing is quoted and values hold commas and colons, so only known keys end a value.
 * A caller chooses its own user agent, so a key that comes again is taken as part of the value before it.
 */
function readTraceFields(text: string): Fields {
  const first = FIRST_KEY.exec(text);
  if (!first) return NO_FIELDS;
  const fields = new Map<string, string>();
  let key = first[1]!;
  let start = (NEXT_KEY.lastIndex = first[0].length);
  while (key !== 'err' && key !== 'error') {
    const next = NEXT_KEY.exec(text);
    if (!next) break;
    if (next[1] === key || fields.has(next[1]!)) continue;
    fields.set(key, text.slice(start, next.index));
    key = next[1]!;
    start = NEXT_KEY.lastIndex;
  }
  return fields.set(key, text.slice(start));
}

/** Before Kubernetes 1.19 a step's text has no quotes to part it from its fields. */
function splitUnquoted(text: string): { text: string; fields: Fields } {
  const at = text.search(START_OF_FIELDS);
  return at < 0
    ? { text, fields: NO_FIELDS }
    : { text: text.slice(0, at), fields: readTraceFields(text.slice(at + 1)) };
}
