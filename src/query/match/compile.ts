import type { EventStore } from '../../store/event-store';
import {
  escapeRegex,
  QueryError,
  type Classifier,
  type Condition,
  type FieldTerm,
  type Query,
  type TextTerm,
  type Value,
} from '../syntax/query';
import { resolveBound, type LogClock } from '../syntax/times';
import { textTest } from '../syntax/values';
import {
  allOf,
  anyOf,
  COST,
  durationMatcher,
  not,
  rowMatcher,
  timeMatcher,
  traitsMatcher,
  type Matcher,
} from './matcher';
import { regexMatcher, requiredText, type RequiredText } from './regex';
import { TermCache } from './term-cache';
import { literalMatcher, mayBeNonAscii } from './text';

/** What the log makes of a query's clock times and misspelt words. */
export interface Resolution {
  readonly clock: LogClock;
  /** The words that stand in for a misspelt one. */
  readonly corrections: ReadonlyMap<TextTerm, readonly string[]>;
}

/** Text that a byte scan can find: ASCII, within one line. */
const SCANNABLE = /^[\x00-\x09\x0b-\x7f]+$/;

/** Characters that neither a URL nor a quoted string has a reason to escape, and the escapes that hide them even so. */
const UNESCAPED = /[\w.-]+/g;
const NEEDLESS_ESCAPE = '(?:2[de]|3\\d|[46][1-9a-f]|[57][0-9a]|5f)';

/** Turns syntax into matchers, which share what earlier queries found out. */
export class Compiler {
  private readonly cache: TermCache;

  constructor(
    private readonly store: EventStore,
    private readonly classifier: Classifier | undefined,
  ) {
    this.cache = new TermCache(store);
  }

  compile(query: Query, resolution: Resolution): Matcher {
    switch (query.kind) {
      case 'and':
        return allOf(query.operands.map((operand) => this.compile(operand, resolution)));
      case 'or':
        return anyOf(query.operands.map((operand) => this.compile(operand, resolution)));
      case 'not':
        return not(this.compile(query.operand, resolution));
      case 'group':
        return this.compile(query.operand, resolution);
      case 'word':
      case 'phrase':
      case 'fuzzy':
        return anyOf((resolution.corrections.get(query) ?? [query.text]).map((text) => this.text(text)));
      case 'regex':
        return this.regex(query.regex);
      case 'key':
        return this.key(query.key, query.value);
      case 'field':
        return anyOf(
          query.conditions.map((condition, at) => this.field(query, query.values[at]!, condition, resolution)),
        );
    }
  }

  text(text: string): Matcher {
    if (SCANNABLE.test(text)) return this.cache.remember(literalMatcher(text));
    const exact = this.regex(new RegExp(escapeRegex(text), 'i'));
    return /[^\x00-\x7f]/.test(text) ? allOf([this.cache.remember(mayBeNonAscii()), exact]) : exact;
  }

  private regex(regex: RegExp): Matcher {
    return allOf([this.required(requiredText(regex)), this.cache.remember(regexMatcher(regex))]);
  }

  private required(text: RequiredText): Matcher {
    if (typeof text === 'string') return this.text(text);
    const parts = ('all' in text ? text.all : text.any).map((part) => this.required(part));
    return 'all' in text ? allOf(parts) : anyOf(parts);
  }

  private key(key: string, value: Value): Matcher {
    const [wanted, test] = [key.toLowerCase(), textTest(value)];
    const decoded = rowMatcher(JSON.stringify([wanted, value.text, value.isQuoted]), COST.decoding, (row) =>
      [...this.store.event(row).fields].some(([name, actual]) => name.toLowerCase() === wanted && test(actual)),
    );
    const spellings = keySpellings(key, value.text).map((text) => this.text(text));
    return anyOf([...spellings, allOf([this.mayHold(value.text), this.cache.remember(decoded)])]);
  }

  private field(term: FieldTerm, value: Value, condition: Condition, { clock }: Resolution): Matcher {
    const { store, classifier, cache } = this;
    const key = JSON.stringify([term.field, term.operator, value.text, value.isQuoted]);
    switch (condition.on) {
      case 'traits':
        return cache.remember(traitsMatcher(key, store, condition.test));
      case 'duration':
        return cache.remember(durationMatcher(key, condition.test));
      case 'time':
        return cache.remember(
          timeMatcher(store, condition.bound, resolveBound(condition.bound, condition.moment, clock)),
        );
      case 'details': {
        const decoded = rowMatcher(key, COST.decoding, (row) => condition.test(store.event(row)));
        return allOf([this.mayHold(value.text), cache.remember(decoded)]);
      }
      case 'classifier':
        if (!classifier) throw new QueryError('Patterns are not available here. Remove this term.', term.span);
        return cache.remember(rowMatcher(key, COST.classifier, (row) => condition.test(classifier, row)));
    }
  }

  /** Every event that could have this value once it is decoded, found without decoding. */
  private mayHold(value: string): Matcher {
    const plain = value.match(UNESCAPED)?.sort((a, b) => b.length - a.length)[0];
    if (plain === undefined) return allOf([]);
    const escaped = ['%', '\\\\u00'].map((sign) => this.regex(new RegExp(sign + NEEDLESS_ESCAPE, 'i')));
    return anyOf([this.text(plain), ...escaped]);
  }
}

/** How `key=value` looks in a URL, in klog and in JSON. */
export function keySpellings(key: string, value: string): string[] {
  return [`${key}="${value}"`, `"${key}":"${value}"`, ...(value === '' ? [] : [`${key}=${value}`])];
}
