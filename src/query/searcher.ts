import type { Row, Rows } from '../model/rows';
import type { Task } from '../model/task';
import { toRfc3339 } from '../model/time';
import type { EventStore } from '../store/event-store';
import { TraitsCounts } from './aggregate';
import { belongsToPane, PaneFilters, type FacetCounts } from './facets';
import { Compiler, type Resolution } from './match/compile';
import { Highlighter, type Range } from './match/highlight';
import { allOf } from './match/matcher';
import { RunawayRegexError } from './match/regex';
import { matchesAny, Scan } from './match/scan';
import { Speller } from './spelling/speller';
import { parseQuery } from './syntax/parse';
import {
  QueryError,
  quote,
  rewrite,
  slice,
  termsOf,
  topLevelParts,
  type Change,
  type Classifier,
  type FieldTerm,
  type Query,
} from './syntax/query';
import { clockOf, resolveBound, type LogClock } from './syntax/times';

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

/** Runs queries against a store, which may grow or drop old rows at any pause. */
export class Searcher {
  private readonly compiler: Compiler;
  private readonly speller: Speller;
  /** The last finished scan, which a repeat of its query extends, and whose tally a change in a pane reuses. */
  private lastScan: Scan | undefined;
  private firstTime = NaN;

  constructor(
    private readonly store: EventStore,
    private readonly options: SearcherOptions = {},
  ) {
    this.compiler = new Compiler(store, options.classifier);
    this.speller = new Speller(store, this.compiler);
  }

  /** Covers the store as it is at the call. The task throws a QueryError for a bad query. */
  select(text: string, options: SelectOptions = {}): Task<Selection> {
    return this.selectUpTo(this.store.endRow, text, options);
  }

  /** Work for idle moments, which a fuzzy search must otherwise do first. */
  buildVocabulary(): Task<void> {
    return this.speller.learn();
  }

  /** What `~word` would find besides the word itself. */
  suggest(word: string): Task<readonly string[]> {
    return this.speller.suggest(word);
  }

  /** Notes what `settle` must know of the events now in the store, before they are dropped. */
  survey(): Task<void> {
    this.readClock();
    return this.speller.learn();
  }

  /** The same query with its corrections and times spelled out, so that it no longer needs the whole log. */
  *settle(text: string): Task<string> {
    const query = parseQuery(text);
    return spellOut(text, query, yield* this.read(query));
  }

  private *read(query: Query): Task<Resolution> {
    const clock = this.readClock();
    return { clock, corrections: yield* this.speller.correct(query, this.options.autoFuzzy) };
  }

  private *selectUpTo(endRow: Row, text: string, { from = 0, onPartial }: SelectOptions): Task<Selection> {
    const query = parseQuery(text);
    const resolution = yield* this.read(query);
    try {
      if (usesClassifier(query)) yield* this.options.classifier?.update() ?? [];
      const panes = new PaneFilters(query);
      const scan = this.scanFor(query, resolution, panes, Math.max(from, this.store.firstRow), endRow);
      yield* scan.advanceTo(endRow, onPartial);
      const facets = yield* panes.count(scan.tally.counts, this.store.allTraits);
      const culprit = scan.rows.length === 0 ? yield* this.findCulprit(query, resolution, from, endRow) : undefined;
      this.lastScan = scan;
      return {
        text,
        explicitText: markCorrected(text, resolution),
        rows: scan.rows,
        endRow,
        facets,
        corrections: [...resolution.corrections].map(([term, to]) => ({ from: term.text, to })),
        highlights: new Highlighter(query, resolution).rangesIn,
        emptiedBy: culprit && slice(text, culprit.span),
      };
    } catch (error) {
      throw error instanceof RunawayRegexError ? runawayError(query, error) : error;
    }
  }

  private scanFor(query: Query, resolution: Resolution, panes: PaneFilters, from: Row, to: Row): Scan {
    const others = topLevelParts(query).filter((part) => !belongsToPane(part));
    const matcher = allOf(others.map((part) => this.compiler.compile(part, resolution)));
    const key = `${from} ${matcher.key}`;
    const last = this.lastScan?.tally.key === key && this.lastScan.tally.nextRow <= to ? this.lastScan : undefined;
    // Until this search finishes, if it ever does, no other may use that scan.
    this.lastScan = undefined;
    if (last?.panes.key === panes.key) return last;
    return new Scan(
      this.store,
      matcher,
      panes,
      last?.tally ?? { key, nextRow: from, counts: new TraitsCounts(this.store) },
      from,
    );
  }

  /** A clock time stays on its day when the log's first events are dropped. */
  private readClock(): LogClock {
    const clock = clockOf(this.store);
    if (this.store.firstRow === 0 || Number.isNaN(this.firstTime)) this.firstTime = clock.first;
    return { ...clock, first: this.firstTime };
  }

  private *findCulprit(query: Query, resolution: Resolution, from: Row, to: Row): Task<Query | undefined> {
    if (Math.max(from, this.store.firstRow) >= to) return undefined;
    const parts = topLevelParts(query);
    const matchers = parts.map((part) => this.compiler.compile(part, resolution));
    for (let count = 1; count < parts.length; count++) {
      if (!(yield* matchesAny(this.store, allOf(matchers.slice(0, count)), from, to))) return parts[count - 1];
    }
    return parts.at(-1);
  }
}

function usesClassifier(query: Query): boolean {
  return termsOf(query).some(
    ({ term }) => term.kind === 'field' && term.conditions.some(({ on }) => on === 'classifier'),
  );
}

function runawayError(query: Query, { regex }: RunawayRegexError): QueryError {
  const culprit = termsOf(query).find(({ term }) => term.kind === 'regex' && term.regex.source === regex.source);
  return new QueryError(
    'This regular expression takes too long. Avoid a repeat within a repeat, such as (a+)+, and many .* in a row.',
    culprit?.term.span ?? query.span,
  );
}

function markCorrected(text: string, { corrections }: Resolution): string {
  const words = [...corrections.keys()].filter(({ kind }) => kind === 'word');
  return rewrite(
    text,
    words.map(({ span }) => [span, `~${slice(text, span)}`]),
  );
}

function spellOut(text: string, query: Query, { clock, corrections }: Resolution): string {
  const changes = termsOf(query).flatMap(({ term }): Change[] => {
    if (term.kind === 'field') return fullTimes(term, clock);
    if (term.kind !== 'fuzzy' && term.kind !== 'word') return [];
    const spellings = corrections.get(term) ?? (term.kind === 'fuzzy' ? [term.text] : undefined);
    return spellings ? [[term.span, `(${spellings.map(quote).join(' | ')})`]] : [];
  });
  return rewrite(text, changes);
}

function fullTimes({ conditions, values }: FieldTerm, clock: LogClock): Change[] {
  return conditions.flatMap((condition, at): Change[] => {
    if (condition.on !== 'time') return [];
    // In a log with no times, one time matches as little as another.
    const time = resolveBound(condition.bound, condition.moment, clock) || 0;
    return [[values[at]!.span, toRfc3339(Math.max(0, time))]];
  });
}
