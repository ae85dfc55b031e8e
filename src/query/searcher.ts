import type { Row, Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import { Compiler, type Reading } from './compile';
import { belongsToPane, PaneFilters, type Facet, type FacetCounts } from './facets';
import type { Classifier } from './fields';
import { isCorrectable, respell } from './fuzzy';
import { Highlighter, type Range } from './highlight';
import { allOf } from './match/matcher';
import { RunawayRegexError } from './match/regex';
import { parseQuery } from './parse-query';
import { rewrite, slice } from './rewrite';
import { matchesAny, Scan } from './scan';
import { QueryError, termsOf, topLevelParts, type Query, type Term } from './syntax';
import { clockOf, type LogClock } from './time-bounds';
import { Vocabulary } from './vocabulary';

export type { Classifier, Facet };

export interface Selection {
  readonly text: string;
  /** With a `~` before each word that was corrected unasked, so that a command finds the same. */
  readonly explicitText: string;
  readonly rows: Rows;
  /** How far the search looked. */
  readonly endRow: Row;
  /** Every filter applies to a facet's counts but its own. A value that the query names is listed even at zero. */
  readonly facets: FacetCounts;
  readonly corrections: readonly { from: string; to: readonly string[] }[];
  /** Sorted, disjoint ranges of one displayed line. */
  highlights(line: string): readonly Range[];
  /** When no row matches: the first term that leaves nothing of what those before it match. */
  readonly emptiedBy: string | undefined;
}

export interface SearcherOptions {
  /** Treats a plain word that occurs nowhere as fuzzy. */
  readonly autoFuzzy?: boolean;
  readonly classifier?: Classifier;
}

export interface SelectOptions {
  readonly from?: Row;
  /** Gets the hits so far, now and then, while a slow search goes on. */
  readonly onPartial?: (rows: Rows) => void;
}

/** Within a frame of the key, and from then on seldom enough to leave the time to the search. */
const FIRST_PARTIAL_MS = 12;
const LATER_PARTIAL_MS = 100;

/** Runs queries against a store, which may grow or drop old rows at any pause. */
export class Searcher {
  private readonly compiler: Compiler;
  private readonly vocabulary = new Vocabulary();
  /** The last finished scan, which a repeat of its query extends. */
  private last: { key: string; scan: Scan } | undefined;
  private firstTime = NaN;

  constructor(
    private readonly store: EventStore,
    private readonly options: SearcherOptions = {},
  ) {
    this.compiler = new Compiler(store, options.classifier);
  }

  /** Covers the store as it is at the call. The task throws a QueryError for a bad query. */
  select(text: string, options: SelectOptions = {}): Task<Selection> {
    return this.selectUpTo(this.store.endRow, text, options);
  }

  /** Work for idle moments, which a fuzzy search must otherwise do first. */
  buildVocabulary(): Task<void> {
    return this.vocabulary.update(this.store);
  }

  /** What `~word` would find besides the word itself. */
  *suggest(word: string): Task<readonly string[]> {
    if (!isCorrectable(word)) return [];
    yield* this.buildVocabulary();
    const found: string[] = [];
    for (const spelling of yield* respell(word, this.vocabulary)) {
      if (spelling !== word.toLowerCase() && (yield* this.occurs(spelling))) found.push(spelling);
    }
    return found;
  }

  private *selectUpTo(endRow: Row, text: string, { from = 0, onPartial }: SelectOptions): Task<Selection> {
    const query = parseQuery(text);
    const reading = { clock: this.readClock(), corrections: yield* this.correct(query) };
    try {
      if (usesClassifier(query)) yield* this.options.classifier?.update() ?? [];
      const panes = new PaneFilters(query);
      const scan = yield* this.scan(query, reading, panes, Math.max(from, this.store.firstRow), endRow, onPartial);
      const facets = yield* panes.count(scan.scan, this.store.allTraits);
      const culprit = scan.scan.rows.length === 0 ? yield* this.findCulprit(query, reading, from, endRow) : undefined;
      this.last = scan;
      return {
        text,
        explicitText: markCorrected(text, reading),
        rows: scan.scan.rows,
        endRow,
        facets,
        corrections: [...reading.corrections].map(([term, to]) => ({ from: (term as { text: string }).text, to })),
        highlights: new Highlighter(query, reading).rangesIn,
        emptiedBy: culprit && slice(text, culprit.span),
      };
    } catch (error) {
      throw error instanceof RunawayRegexError ? runawayError(query, error) : error;
    }
  }

  private *scan(
    query: Query,
    reading: Reading,
    panes: PaneFilters,
    from: Row,
    to: Row,
    onPartial: SelectOptions['onPartial'],
  ): Task<{ key: string; scan: Scan }> {
    const others = topLevelParts(query).filter((part) => !belongsToPane(part));
    const matcher = allOf(others.map((part) => this.compiler.compile(part, reading)));
    const key = `${from} ${matcher.key} ${panes.key}`;
    const isRepeat = this.last?.key === key && this.last.scan.nextRow <= to;
    const scan = isRepeat ? this.last!.scan : new Scan(this.store, matcher, panes.accepts, from);
    // Until this task finishes, if it ever does, no other may use the scan.
    this.last = undefined;
    let due = performance.now() + FIRST_PARTIAL_MS;
    let reported = scan.rows.length;
    for (const pause of scan.advanceTo(to)) {
      if (onPartial && performance.now() > due && scan.rows.length > reported) {
        onPartial(scan.rows);
        [due, reported] = [performance.now() + LATER_PARTIAL_MS, scan.rows.length];
      }
      yield pause;
    }
    return { key, scan };
  }

  /** A clock time stays on its day when the log's first events are dropped. */
  private readClock(): LogClock {
    const clock = clockOf(this.store);
    if (this.store.firstRow === 0 || Number.isNaN(this.firstTime)) this.firstTime = clock.first;
    return { ...clock, first: this.firstTime };
  }

  private *correct(query: Query): Task<Map<Term, readonly string[]>> {
    const corrections = new Map<Term, readonly string[]>();
    for (const { term } of termsOf(query)) {
      const isFuzzy = term.kind === 'fuzzy' || (term.kind === 'word' && this.options.autoFuzzy);
      if (!isFuzzy || !isCorrectable(term.text)) continue;
      const occurs = yield* this.occurs(term.text);
      const others = occurs && term.kind === 'word' ? [] : yield* this.suggest(term.text);
      if (others.length > 0) corrections.set(term, occurs ? [term.text, ...others] : others);
    }
    return corrections;
  }

  private occurs(text: string): Task<boolean> {
    return matchesAny(this.store, this.compiler.text(text), 0, this.store.endRow);
  }

  private *findCulprit(query: Query, reading: Reading, from: Row, to: Row): Task<Query | undefined> {
    if (Math.max(from, this.store.firstRow) >= to) return undefined;
    const parts = topLevelParts(query);
    const matchers = parts.map((part) => this.compiler.compile(part, reading));
    for (let count = 1; count < parts.length; count++) {
      if (!(yield* matchesAny(this.store, allOf(matchers.slice(0, count)), from, to))) return parts[count - 1];
    }
    return parts.at(-1);
  }
}

function markCorrected(text: string, { corrections }: Reading): string {
  const words = [...corrections.keys()].filter(({ kind }) => kind === 'word');
  return rewrite(
    text,
    words.map(({ span }) => [span, `~${slice(text, span)}`]),
  );
}

function usesClassifier(query: Query): boolean {
  return termsOf(query).some(
    ({ term }) => term.kind === 'field' && term.conditions.some(({ on }) => on === 'classifier'),
  );
}

function runawayError(query: Query, { regex }: RunawayRegexError): QueryError {
  const culprit = termsOf(query).find(({ term }) => term.kind === 'regex' && term.regex.source === regex.source);
  return new QueryError(
    'This regular expression takes too long. Avoid a repeat within a repeat, such as (a+)+.',
    culprit?.term.span ?? query.span,
  );
}
