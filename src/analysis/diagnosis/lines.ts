// One pass over the log that collects the lines worth a look. It holds row numbers, and no object for each line.

import { detach } from '../../model/byte-string';
import { UserError } from '../../model/errors';
import type { LogEvent } from '../../model/event';
import { includesRow, type Row, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { runWithin } from '../../query/match/regex';
import type { EventStore } from '../../store/event-store';
import { sortedOrder } from '../collections';
import { isKubernetes, isPlatform } from '../patterns/components';
import { idOf } from '../patterns/pattern-table';
import type { Pattern, PatternIndex } from '../patterns/patterns';
import { isAudit, maskMessage } from '../patterns/template';
import { capturesIn, type MessageRule } from './catalogue/rule';
import { lineOf, statusMessage } from './rule-input';

/** The lines of one pattern from one program. */
export interface LineGroup {
  readonly pattern: Pattern;
  readonly input: string;
  readonly component: string;
  readonly format: string;

  /** A workload's log among those of the platform. Its errors say little about the cluster. */
  readonly isBystander: boolean;
  /** The program's last words. */
  readonly isExit: boolean;
  /** The rule that read the first line that any rule read. */
  rule?: MessageRule;
  /** In the whole log, in order of time. */
  rows: Rows;
}

/** The selected lines in which a rule found one subject, in order of time. */
export interface Sighting {
  readonly rule: MessageRule;
  readonly subject: string;
  readonly isBystander: boolean;
  rows: Rows;
}

export interface Lines {
  readonly groups: readonly LineGroup[];
  readonly sightings: readonly Sighting[];
  /** Those of the rows that the query selects. */
  selected(rows: Rows): Rows;
}

export interface Wanted {
  readonly rules: readonly MessageRule[];
  /** The user's rules, which come first. They are tried on every line, and under a time limit. */
  readonly ownRules: readonly MessageRule[];
  /** Patterns to collect even if no rule reads them. */
  keeps(pattern: Pattern, format: string): boolean;
}

/** In JSON, klog writes a fatal line as info, so the commonest are known by their words.
 * What kubectl says when it loses a log is not the program's. */
const LAST_WORDS =
  /^(command failed|error: (?!http2|unexpected EOF|You must be logged in|read tcp|stream error)|Error creating leases|Error starting controllers|Error building controller context|PostStartHook \S+ failed|Unable to perform initial IP allocation|Failed to run kubelet|Failed to start ContainerManager|Failed to load kubelet config file)|leader ?election lost/i;

/** After this many lines of a group, one in `SAMPLE_EVERY` is read, and the others are taken to be like it. */
const READ_IN_FULL = 200;
const SAMPLE_EVERY = 64;
const MAX_SUBJECTS = 200;
/** How many variants of a group all rules are tried on: by their names, by names that no rule took, and by reasons. */
const MAX_NAMES = 6;
const MAX_MISSES = 24;
const MAX_REASONS = 200;
const WORD_WITH_DIGIT = /\b[a-z]*\d\w*/gi;
const READS_PER_PAUSE = 32;
const OWN_RULES_BATCH = 256;
const OWN_RULES_LIMIT_MS = 400;

/** Whether a format is that of a log's records, and not of what lies between them. */
export function isRecord(format: string): boolean {
  return !['plain', 'banner', 'manifest'].includes(format);
}

/** A list of rows that grows. */
class RowList {
  private buffer = new Uint32Array(4);
  length = 0;

  push(row: Row): void {
    if (this.length === this.buffer.length) {
      const larger = new Uint32Array(this.length * 2);
      larger.set(this.buffer);
      this.buffer = larger;
    }
    this.buffer[this.length++] = row;
  }

  get rows(): Rows {
    return this.buffer.subarray(0, this.length);
  }
}

interface OpenGroup {
  readonly group: LineGroup;
  readonly list: RowList;
  /** The rules that have matched any of its lines, in their order. */
  rules: readonly MessageRule[];
  /** The variants of its lines on which all rules were tried. */
  readonly tried: Set<string>;
  hasReasons?: boolean;
  last?: RowList;
}

export function* readLines(store: EventStore, patterns: PatternIndex, rows: Rows, wanted: Wanted): Task<Lines> {
  const isWhole = rows.length === store.count;
  const reader = new LineReader(store, patterns, wanted);
  for (const { block, start, end } of store.blocks()) {
    const numbers = patterns.numbersOf(block);
    const claimed = yield* reader.tryOwnRules(block.firstRow + start, block.firstRow + end);
    for (let index = start; index < end; index++) {
      const row = block.firstRow + index;
      const own = claimed?.get(row);
      if (!own && reader.isIgnored[numbers[index]!]) continue;
      const sighting = reader.add(row, numbers[index]!, own);
      if (sighting && (isWhole || includesRow(rows, row))) sighting.push(row);
      if (reader.reads >= READS_PER_PAUSE) {
        reader.reads = 0;
        yield;
      }
    }
    yield;
  }
  for (const [holder, list] of reader.lists) holder.rows = yield* inTimeOrder(store, list.rows);
  return {
    groups: reader.groups,
    sightings: reader.sightings.filter((sighting) => sighting.rows.length > 0),
    selected: (some) => (isWhole ? some : some.filter((row) => includesRow(rows, row))),
  };
}

type Claim = readonly [rule: MessageRule, subject: string];

class LineReader {
  readonly groups: LineGroup[] = [];
  readonly sightings: Sighting[] = [];
  readonly lists = new Map<{ rows: Rows }, RowList>();
  /** By pattern number. */
  readonly isIgnored = new Uint8Array(2 ** 16);
  reads = 0;
  private readonly open = new Map<number, OpenGroup>();
  private readonly streams = new Map<string, number>();
  private readonly streamsByTraits: number[] = [];
  private readonly bySubject = new Map<MessageRule, Map<string, RowList>>();
  private readonly platformInputs: ReadonlySet<string>;

  constructor(
    private readonly store: EventStore,
    private readonly patterns: PatternIndex,
    private readonly wanted: Wanted,
  ) {
    const { components } = patterns;
    const inputs = store.allTraits.flatMap(({ input }, id) => (isPlatform(components[id]!) ? input : []));
    this.platformInputs = new Set(
      store.allTraits.some(({ format }, id) => isRecord(format) && isKubernetes(components[id]!)) ? inputs : [],
    );
  }

  /** Adds the row to its group, and returns the list of the sighting that it belongs to, if any. */
  add(row: Row, number: number, own?: Claim): RowList | undefined {
    const key = this.streamOf(row) * this.isIgnored.length + number;
    const open = this.open.get(key) ?? this.openGroup(key, row, number, own !== undefined);
    if (!open) return undefined;
    const { group, list } = open;
    list.push(row);
    if (!own && list.length > READ_IN_FULL && list.length % SAMPLE_EVERY !== 0) return open.last;
    const claim = own ?? this.claimOf(open, row);
    group.rule ??= claim?.[0];
    const sighting = claim && this.sightingOf(claim, group.isBystander && !own);
    if (!own) open.last = sighting;
    return sighting;
  }

  *tryOwnRules(from: Row, to: Row): Task<Map<Row, Claim> | undefined> {
    if (this.wanted.ownRules.length === 0) return undefined;
    const claimed = new Map<Row, Claim>();
    for (let first = from; first < to; first += OWN_RULES_BATCH) {
      const count = Math.min(OWN_RULES_BATCH, to - first);
      const lines = Array.from({ length: count }, (_, at) => lineOf(this.store.event(first + at)));
      for (const rule of this.wanted.ownRules.toReversed()) {
        const isDone = runWithin(OWN_RULES_LIMIT_MS, () =>
          lines.forEach((line, at) => {
            const names = capturesIn(rule, line);
            if (names) claimed.set(first + at, [rule, names.subject ?? '']);
          }),
        );
        if (!isDone) throw new UserError(`The expression of rule "${rule.kind}" takes too long. Simplify its match.`);
      }
      yield;
    }
    return claimed;
  }

  private streamOf(row: Row): number {
    return (this.streamsByTraits[this.store.traitsId(row)] ??= this.numberStream(row));
  }

  private numberStream(row: Row): number {
    const name = `${this.patterns.componentAt(row)} ${this.store.traits(row).input}`;
    if (!this.streams.has(name)) this.streams.set(name, this.streams.size);
    return this.streams.get(name)!;
  }

  private openGroup(key: number, row: Row, number: number, isClaimed: boolean): OpenGroup | undefined {
    const pattern = this.patterns.all[number]!;
    const { input, format, isRequest } = this.store.traits(row);
    const component = this.patterns.componentAt(row);
    const isExit = pattern.severity === 'fatal' || (!isRequest && LAST_WORDS.test(pattern.template));
    const isBystander = this.platformInputs.size > 0 && component !== 'minikube' && !this.platformInputs.has(input);
    const group = { pattern, input, component, format, isBystander, isExit, rows: new Uint32Array(0) };
    const open: OpenGroup = { group, list: new RowList(), rules: [], tried: new Set() };
    if (!isClaimed && !isExit && !this.wanted.keeps(pattern, format) && !this.mayMatch(open, row)) {
      this.isIgnored[number] = 1;
      return undefined;
    }
    this.groups.push(group);
    this.lists.set(group, open.list);
    this.open.set(key, open);
    return open;
  }

  /** Most patterns are routine, and their first line is enough to tell. */
  private mayMatch(open: OpenGroup, row: Row): boolean {
    const { pattern } = open.group;
    if (!isReadByRules(this.store, row, pattern)) return false;
    const event = this.store.event(row);
    this.tryAllRules(open, event, lineOf(event));
    return (
      open.rules.length > 0 || reasonOf(event, pattern) !== '' || (pattern.severity !== 'info' && !pattern.isNoise)
    );
  }

  /**
   * Trying every rule on every line would be too slow, and lines of one pattern nearly always match the same ones. They
   * can differ in a reason or in a name that the pattern masks, so the first few such variants are tried too.
   */
  private tryAllRules(open: OpenGroup, event: LogEvent, line: string): void {
    const { group, tried, rules } = open;
    if (tried.size >= MAX_REASONS) return;
    const isKnown = rules.some((rule) => capturesIn(rule, line));
    const mostNames = rules.length > 0 && !isKnown ? MAX_MISSES : MAX_NAMES;
    const variant = tried.size < mostNames ? line.replace(WORD_WITH_DIGIT, '') : reasonOf(event, group.pattern);
    if (variant === '' || tried.has(idOf(variant))) return;
    tried.add(idOf(variant));
    open.rules = this.wanted.rules.filter(
      (rule) =>
        rules.includes(rule) ||
        ((group.isExit || !rule.onExit) &&
          (!group.pattern.isNoise || rule.readsNoise) &&
          rule.match.some((match) => match.test(line))),
    );
    this.reads += READS_PER_PAUSE / 8;
  }

  private claimOf(open: OpenGroup, row: Row): Claim | undefined {
    const { group, list } = open;
    if (!isReadByRules(this.store, row, group.pattern)) return undefined;
    const isHopeless = open.rules.length === 0 && list.length > MAX_MISSES && !open.hasReasons;
    if (isHopeless) return undefined;
    this.reads++;
    const event = this.store.event(row);
    const line = lineOf(event);
    open.hasReasons ||= reasonOf(event, group.pattern) !== '';
    this.tryAllRules(open, event, line);
    for (const rule of open.rules) {
      const names = appliesTo(rule, group) && capturesIn(rule, line);
      if (names) return [rule, names.subject ?? ''];
    }
    return undefined;
  }

  private sightingOf([rule, name]: Claim, isBystander: boolean): RowList {
    if (!this.bySubject.has(rule)) this.bySubject.set(rule, new Map());
    const lists = this.bySubject.get(rule)!;
    const keyOf = (subject: string): string => `${isBystander} ${subject}`;
    const subject = lists.has(keyOf(name)) || lists.size < MAX_SUBJECTS ? name : '';
    if (!lists.has(keyOf(subject))) {
      const sighting = { rule, subject: detach(subject), isBystander, rows: new Uint32Array(0) };
      const list = new RowList();
      lists.set(detach(keyOf(subject)), list);
      this.lists.set(sighting, list);
      this.sightings.push(sighting);
    }
    return lists.get(keyOf(subject))!;
  }
}

/** Controllers get 404 and 409 all day, and traces are read for their time. */
function isReadByRules(store: EventStore, row: Row, { template }: Pattern): boolean {
  const traits = store.traits(row);
  if (traits.isTrace || traits.format === 'manifest' || traits.format === 'banner') return false;
  if (!traits.isRequest && !isAudit(traits)) return true;
  return (traits.status > 400 && traits.status !== 404 && traits.status !== 409) || template.includes(' webhook,');
}

function appliesTo(rule: MessageRule, { component, isBystander, format }: LineGroup): boolean {
  // minikube's own log quotes every failed attempt of a start that goes well.
  if (component === 'minikube') return rule.in?.includes(component) ?? false;
  if (isBystander) return !rule.in && format !== 'plain';
  return !rule.in || component === '' || component === 'k3s' || rule.in.includes(component);
}

/** What a pattern leaves out, and yet can decide which rule applies. Empty if there is no such thing. */
function reasonOf(event: LogEvent, { template }: Pattern): string {
  if (event.isRequest || isAudit(event)) return `${event.subresource} ${maskMessage(statusMessage(event))}`;
  if (template.startsWith('(other ')) return `${event.source}:${event.line}`;
  const reason = event.fields.get('reason') ?? '';
  return reason && maskMessage(reason);
}

/** Most rows are in order already, and are then returned as they are. Rows with no time come first. */
export function* inTimeOrder(store: EventStore, rows: Rows): Task<Rows> {
  const timeOf = (row: Row): number => store.time(row) || 0;
  if (rows.every((row, at) => at === 0 || timeOf(rows[at - 1]!) <= timeOf(row))) return rows;
  return (yield* sortedOrder(new Float64Array(rows).map(timeOf))).map((at) => rows[at]!);
}
