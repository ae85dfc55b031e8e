// One pass over the log that sorts its lines by what they say. Every line is read, and only row numbers are kept.

import { detach } from '../../model/byte-string';
import { UserError } from '../../model/errors';
import type { LogEvent, Traits } from '../../model/event';
import { includesRow, indexAtOrAfter, type Row, type Rows } from '../../model/rows';
import { isAtLeast } from '../../model/severity';
import type { Task } from '../../model/task';
import { hashOf } from '../../query/columns';
import { ExcerptHasher, NO_HASH, type Excerpt } from '../../query/match/excerpts';
import { runWithin } from '../../query/match/regex';
import type { Block } from '../../store/block';
import type { Surveys } from '../clients';
import { capturesIn } from '../knowledge';
import type { Landmark, Rule } from '../knowledge/schema';
import { messageAt, shapeAt } from '../patterns/hashes';
import { HashCache } from '../patterns/hashes/cache';
import { isAudit } from '../patterns/template';
import { inTimeOrder } from '../row-lists';
import { candidatesFor } from './candidates';
import { clientOf, lineOf } from './line';
import type { Candidates, Reading } from './reading';
import { candidatesOf, quotesMessage, readLine } from './reading';
import { witnessAt, type Lines, type Log, type Marks, type Signal, type Unknown } from './signals';

const MOST_SIGNALS = 100_000;
/** Each can become an incident, and nobody reads this many of one kind. */
const MOST_NAMES_PER_RULE = 2000;
const READS_PER_PAUSE = 24;
const OWN_RULES_BATCH = 256;
const OWN_RULES_LIMIT_MS = 400;

/** A fatal level is as good as a landmark, if it is a logger's and not a word in free text. */
const FATAL_LEVEL: Landmark = { type: 'fatal', match: [], unless: [], captures: [] };
const FATAL_WORD: Landmark = { ...FATAL_LEVEL, type: 'error' };

/** All that `lineOf` takes from an access line besides its traits: the path, and the client's agent or address. */
const ACCESS_EXCERPTS: Readonly<Record<string, readonly Excerpt[]>> = {
  klog: [
    { start: ' URI="', stop: '?', isRequired: true },
    { start: ' userAgent="', isRequired: true },
    { start: ' srcIP="', stop: ':' },
  ],
  'klog-json': [
    { start: '"URI":"', stop: '?', isRequired: true },
    { start: '"userAgent":"', isRequired: true },
    { start: '"srcIP":"', stop: ':' },
  ],
};

/** Shared by all diagnoses: of other runs, under another filter, and of a log that has grown. */
const candidatesByShape = new HashCache<Candidates | 'none'>();

/** Where the lines of one message go. */
interface Lists {
  readonly selected?: number[];
  readonly all: readonly number[][];
}

export function* readLines(log: Log, rows: Rows, ownRules: readonly Rule[], surveys: Surveys): Task<Lines> {
  const { store } = log;
  const reader = new LineReader(log, rows.length === store.count ? undefined : rows);
  for (const { block, start, end } of store.blocks()) {
    const claimed = yield* tryOwnRules(log, ownRules, block.firstRow + start, block.firstRow + end);
    for (let index = start; index < end;) {
      // Patterns, surveys and rules take turns on each piece of text, so that it is read and hashed once.
      const pieceEnd = Math.min(end, block.readText(index).end);
      yield* log.patterns.update(store, block.firstRow + pieceEnd);
      const [from, to] = [index, pieceEnd].map((at) => indexAtOrAfter(rows, block.firstRow + at));
      for (const survey of surveys.values()) yield* survey.read(block, rows.subarray(from, to));
      while (index < pieceEnd) {
        index = reader.readSome(block, index, pieceEnd, claimed);
        yield;
      }
    }
  }
  const lines = { signals: [] as Signal[], unknown: [] as Unknown[], marks: [] as Marks[] };
  for (const { holder, list } of reader.holders.values()) {
    if (list.length === 0) continue;
    holder.rows = 'landmark' in holder ? Uint32Array.from(list) : yield* inTimeOrder(store, Uint32Array.from(list));
    if ('rule' in holder) lines.signals.push(holder);
    else if ('pattern' in holder) lines.unknown.push(holder);
    else lines.marks.push(holder);
  }
  return lines;
}

/** The user's rules come first. They are tried on every line, and under a time limit. */
function* tryOwnRules(log: Log, rules: readonly Rule[], from: Row, to: Row): Task<Map<Row, Reading>> {
  const claimed = new Map<Row, Reading>();
  for (let first = from; first < to && rules.length > 0; first += OWN_RULES_BATCH) {
    const count = Math.min(OWN_RULES_BATCH, to - first);
    const lines = Array.from({ length: count }, (_, at) => lineOf(log.store.event(first + at)));
    for (const rule of rules.filter(({ exit }) => !exit).reverse()) {
      const isDone = runWithin(OWN_RULES_LIMIT_MS, () =>
        lines.forEach((line, at) => {
          const reading = capturesIn(rule, line) && readLine(line, witnessAt(log, first + at), candidatesOf(rule));
          if (reading) claimed.set(first + at, reading);
        }),
      );
      if (!isDone) throw new UserError(`The expression of rule "${rule.kind}" takes too long. Simplify its match.`);
    }
    yield;
  }
  return claimed;
}

/** Controllers get 404 and 409 all day, traces are read for their time, and a request counts once, at its last stage. */
function howToRead(traits: Traits): 'never' | 'message' | 'request' | 'for webhooks' {
  const { isTrace, isRequest, status, format } = traits;
  if (isTrace || ['manifest', 'banner', 'state'].includes(format)) return 'never';
  if (!isRequest) return isAudit(traits) ? 'never' : 'message';
  if (status > 400 && status !== 404 && status !== 409) return 'request';
  return isAudit(traits) ? 'for webhooks' : 'never';
}

/**
 * Rules run once for each distinct message. A line's shape, in which all words with digits are alike, gives the few
 * rules that could fit, and for most lines none. Only where there are some does the message itself count.
 */
class LineReader {
  readonly holders = new Map<string, { holder: Signal | Unknown | Marks; list: number[] }>();
  private reads = 0;
  private readonly namesByRule = new Map<Rule, Set<string>>();
  private readonly ways: ReturnType<typeof howToRead>[];
  private readonly byMessage = new HashCache<Lists>();
  private readonly accessLines: ExcerptHasher;

  /** Without `selected`, all rows are. */
  constructor(
    private readonly log: Log,
    private readonly selected: Rows | undefined,
  ) {
    this.ways = log.store.allTraits.map(howToRead);
    this.accessLines = new ExcerptHasher(log.store, ({ format }) => ACCESS_EXCERPTS[format]);
  }

  /** Puts lines into their lists until it is time to pause. Returns the index at which it stopped. */
  readSome(block: Block, index: number, end: number, claimed: ReadonlyMap<Row, Reading>): number {
    const { ways, selected } = this;
    const { traitsIds, firstRow } = block;
    const numbers = this.log.patterns.numbersOf(block);
    for (this.reads = 0; index < end && this.reads < READS_PER_PAUSE; index++) {
      const row = firstRow + index;
      const own = claimed.size > 0 ? claimed.get(row) : undefined;
      if (!own && ways[traitsIds[index]!] === 'never') continue;
      const lists = own
        ? this.read(this.log.store.event(row), undefined, own)
        : this.listsOf(block, index, numbers[index]!);
      if (!lists) continue;
      if (!selected || includesRow(selected, row)) lists.selected?.push(row);
      for (let at = 0; at < lists.all.length; at++) lists.all[at]!.push(row);
    }
    return index;
  }

  private listsOf(block: Block, index: number, patternNumber: number): Lists | undefined {
    const { store, patterns } = this.log;
    const id = block.traitsIds[index]!;
    const row = block.firstRow + index;
    const way = this.ways[id];
    if (way === 'for webhooks' && !patterns.all[patternNumber]!.template.includes(' webhook,')) return undefined;
    if (way !== 'message') return this.listsOfRequest(block, index);
    const shape = shapeAt(block, index);
    let event: LogEvent | undefined;
    let candidates = candidatesByShape.get(shape);
    if (candidates === undefined) {
      event = store.event(row);
      candidates = candidatesByShape.set(shape, candidatesFor(lineOf(event)) ?? 'none');
      this.reads++;
    }
    if (candidates === 'none' && store.allTraits[id]!.severity === 'info') return undefined;
    // A line that no rule could read goes by its traits and pattern, whose numbers are spread as a hash would be.
    const key = candidates === 'none' ? (id * 2 ** 16 + patternNumber) * 4099 : messageAt(block, index);
    return this.byMessage.get(key) ?? this.byMessage.set(key, this.read(event ?? store.event(row), candidates));
  }

  private listsOfRequest(block: Block, index: number): Lists {
    const [row, id] = [block.firstRow + index, block.traitsIds[index]!];
    const hash = this.accessLines.hashAt(block, index);
    const event = hash === NO_HASH ? this.log.store.event(row) : undefined;
    const key = event ? hashOf(`${id} ${lineOf(event)}`) : Math.abs(hash - id);
    this.reads += event ? 0.2 : 0.02;
    return this.byMessage.get(key) ?? this.byMessage.set(key, this.read(event ?? this.log.store.event(row)));
  }

  private read(event: LogEvent, known?: Candidates | 'none', own?: Reading): Lists {
    const { row } = event;
    const [line, place, pattern] = [lineOf(event), this.log.places.at(row), this.log.patterns.patternAt(row)];
    const candidates = known === 'none' ? undefined : (known ?? candidatesFor(line));
    this.reads++;
    const landmarks = event.isRequest ? [] : (candidates?.landmarks.filter((it) => capturesIn(it, line)) ?? []);
    if (event.severity === 'fatal') landmarks.push(/^(plain|dated)$/.test(event.format) ? FATAL_WORD : FATAL_LEVEL);
    const all = landmarks.map((landmark) =>
      this.listOf([place.name, landmark.type, landmark.match], { landmark, place }),
    );

    const reading = own ?? (candidates && readLine(line, witnessAt(this.log, row), candidates));
    if (!reading) {
      const isUnknown = isAtLeast(event.severity, 'warning') && !pattern.isNoise;
      return { all, selected: isUnknown ? this.listOf([place.name, pattern.id, ''], { place, pattern }) : undefined };
    }
    const { rule, error } = reading;
    const isFull = this.holders.size >= MOST_SIGNALS;
    const { subject: name = '', why: reason = '' } = reading.names;
    const hasLostNames = isFull || (name !== '' && !quotesMessage(rule) && !this.admitsName(rule, name));
    const subject = quotesMessage(rule) ? pattern.id : hasLostNames ? '' : detach(name);
    const why = isFull ? '' : detach(reason.replace(/\d+/g, ''));
    const record = isAudit(event) ? 'audit' : event.isRequest ? 'access' : 'message';
    const client = event.isRequest && !isFull ? detach(clientOf(event)) : '';
    // Two of the user's rules can have one name.
    const key = [place.name, rule.name, rule.isOwn && rule.match, subject, hasLostNames, error?.name, why];
    const signal = { rule, place, subject, hasLostNames, error, why, record, client } as const;
    return { all, selected: this.listOf([...key, record, client], signal) };
  }

  private admitsName(rule: Rule, name: string): boolean {
    const known = this.namesByRule.get(rule) ?? this.namesByRule.set(rule, new Set()).get(rule)!;
    if (known.size < MOST_NAMES_PER_RULE && !known.has(name)) known.add(detach(name));
    return known.has(name);
  }

  private listOf(
    parts: readonly unknown[],
    fields: Omit<Signal, 'rows'> | Omit<Unknown, 'rows'> | Omit<Marks, 'rows'>,
  ): number[] {
    const key = parts.join('\n');
    if (!this.holders.has(key)) this.holders.set(key, { holder: { ...fields, rows: new Uint32Array(0) }, list: [] });
    return this.holders.get(key)!.list;
  }
}
