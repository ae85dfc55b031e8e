// What could stand at the caret of a half-typed query, ranked, with the events that each choice would find.

import type { Traits } from '../../model/event';
import { fieldNamed, NAMED_FIELDS } from '../../model/fields';
import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { fieldNames, sampleOf, valueOf, type Log } from '../columns';
import { FILTERS, findFilter, isAlsoText, type Filter } from '../syntax/filters';
import { quote, quoteIfNeeded, type IncidentRows } from '../syntax/query';
import { ALIASES } from '../syntax/values';
import { nearestNames, type Match } from './nearest';
import { isFieldTerm, type Label, type Speller } from './speller';
import { withoutSeparators } from './vocabulary';

const MAX_SUGGESTIONS = 8;
/** Each count is a search, so no more candidates than this are tried. */
const MAX_TRIED = 16;
/** Suggestions wait for the words of this many events. The rest are learnt in idle moments. */
const ROWS_TO_LEARN = 30_000;

export interface Suggestion {
  readonly kind: 'word' | 'name' | 'value' | 'field' | 'incident' | 'query';
  readonly label: string;
  /** The events that `text` finds. Absent for a field that still lacks its value. */
  readonly count?: number;
  /** The whole query, with the suggestion taken. */
  readonly text: string;
  readonly caret: number;
}

interface Candidate extends Pick<Suggestion, 'kind' | 'label'> {
  /** It replaces this many characters before the caret. */
  readonly replaces: number;
  readonly insert: string;
}

export interface SuggestionSource {
  readonly log: Log;
  readonly speller: Speller;
  readonly queryNames: readonly string[];
  labels(): Task<Label[]>;
  /** Undefined if the text is no query. */
  rowsOf(query: string): Task<Rows | undefined>;
}

/** The values that the panes, the timeline and the incidents show. */
export function labelsOf(allTraits: readonly Traits[], incidents: readonly IncidentRows[]): Label[] {
  const values = (name: string, texts: Iterable<string>): Label[] =>
    [...new Set(texts)].filter(Boolean).map((text) => ({
      text: text.toLowerCase(),
      term: `${name}:${quoteIfNeeded(text)}`,
      kind: name === 'incident' ? name : 'value',
    }));
  const traitFields = NAMED_FIELDS.filter(({ storage, type }) => storage === 'trait' && type === undefined);
  return [
    ...['severity', 'is'].flatMap((name) => values(name, findFilter(name)!.choices!)),
    ...values(
      'incident',
      incidents.map(({ label }) => label),
    ),
    ...values(
      'status',
      allTraits.flatMap(({ status }) => (status ? [`${Math.floor(status / 100)}xx`, String(status)] : [])),
    ),
    ...traitFields.flatMap(({ name, key }) =>
      values(
        name,
        allTraits.map((it) => String(it[key as keyof Traits])),
      ),
    ),
  ];
}

export function* suggest(
  source: SuggestionSource,
  text: string,
  caret: number,
  onPartial?: (suggestions: readonly Suggestion[]) => void,
): Task<Suggestion[]> {
  const suggestions: Suggestion[] = [];
  const tried = new Set<string>();
  for (const tier of yield* candidatesAt(source, text.slice(0, caret))) {
    const counted: Suggestion[] = [];
    for (const { kind, label, replaces, insert } of tier) {
      const head = text.slice(0, caret - replaces) + insert;
      const whole = head + text.slice(caret);
      if (
        whole === text ||
        tried.has(insert) ||
        tried.size === MAX_TRIED ||
        suggestions.length + counted.length === MAX_SUGGESTIONS
      )
        continue;
      tried.add(insert);
      const rows =
        kind === 'field' ? undefined : ((yield* source.rowsOf(whole)) ?? (yield* source.rowsOf(termAtEnd(head))));
      if (kind === 'field' || rows?.length)
        counted.push({ kind, label, count: rows?.length, text: whole, caret: head.length });
    }
    suggestions.push(...counted.sort((a, b) => (b.count ?? 0) - (a.count ?? 0)));
    if (counted.length > 0) onPartial?.([...suggestions]);
  }
  return suggestions;
}

/** Without its sign. */
function termAtEnd(text: string): string {
  const withoutPhrases = text.replace(/"(?:[^"\\]|\\.)*"/g, (phrase) => '_'.repeat(phrase.length));
  return text.slice(withoutPhrases.search(/[^\s(|]*$/)).replace(/^(?:!|-(?!-))+/, '');
}

/** In tiers, best first. Within a tier, the counts decide. */
function* candidatesAt(source: SuggestionSource, before: string): Task<Candidate[][]> {
  const isInQuotes = before.replace(/\\./g, '').split('"').length % 2 === 0;
  if (isInQuotes) return [];
  const term = termAtEnd(before);
  const whole = (kind: Candidate['kind'], insert: string): Candidate => ({
    kind,
    label: insert,
    insert,
    replaces: term.length,
  });
  if (term.startsWith('@'))
    return [matching(source.queryNames, term.slice(1)).map((name) => whole('query', `@${name}`))];

  const [, name = '', sign = '', list = ''] = /^([\w./-]+?)(:?[<>]=?|:|==?)(.*)$/.exec(term) ?? [];
  const filter = sign.startsWith('=') ? undefined : findFilter(name);
  if (filter || sign.startsWith('=')) {
    const typed = sign === '=' ? list : list.split(',').at(-1)!;
    const values = (yield* valuesFor(source, filter, name, typed)).map((value): Candidate => {
      const insert = quoteIfNeeded(value);
      return { kind: 'value', label: name + sign + insert, insert, replaces: typed.length };
    });
    if (filter || values.length > 0) return filter?.choices ? values.map((value) => [value]) : [values];
  }
  const fields =
    sign === ''
      ? []
      : (yield* fieldsMeantBy(source, name, sign)).map((start) => [whole(list ? 'value' : 'field', start + list)]);
  return [...fields, ...(yield* wordCandidates(source, before, term))];
}

/** Those that start with the text, then those with a part that does, or failing both, near misses. */
function matching(values: readonly string[], typed: string): string[] {
  const wanted = typed.toLowerCase();
  const starting = values.filter((value) => value.toLowerCase().startsWith(wanted));
  return starting.length > 0 ? starting : nearestNames(values, typed);
}

/** Commonest first. Decoding is slow, so values that only the text holds come from a sample of the events. */
function* valuesFor(source: SuggestionSource, filter: Filter | undefined, name: string, typed: string): Task<string[]> {
  if (filter?.choices) return matching(filter.choices, typed);
  const field = filter && fieldNamed(name);
  if (filter?.name === 'incident') {
    return matching(
      (yield* source.labels()).filter(({ kind }) => kind === 'incident').map(({ text }) => text),
      typed,
    );
  }
  if ((filter && !field) || field?.type === 'duration') return [];
  const { log } = source;
  const isInText = !field || field.storage === 'detail' || field.storage === 'event';
  for (const query of isInText ? new Set([typed && quote(typed), field?.key === 'webhook' ? 'webhook' : '']) : ['']) {
    const counts = new Map<string, number>();
    for (const [at, row] of sampleOf(log.store, (yield* source.rowsOf(query))!).entries()) {
      const value = valueOf(log, log.store.event(row), field ? name : `.${name}`);
      const short = field?.key === 'agent' && !typed.includes('/') ? value.split('/')[0]! : value;
      if (short !== '') counts.set(short, (counts.get(short) ?? 0) + 1);
      if (at % 64 === 0) yield;
    }
    const rare =
      field?.storage === 'trait' ? log.store.allTraits.map((it) => String(it[field.key as keyof Traits] || '')) : [];
    const values = [...new Set([...[...counts].sort(([, a], [, b]) => b - a).map(([value]) => value), ...rare])].filter(
      Boolean,
    );
    const aliases = field?.key === 'resource' ? ALIASES.resource(typed) : [];
    const found = [...values.filter((value) => aliases.includes(value)), ...matching(values, typed)];
    if (found.length > 0) return found;
  }
  return [];
}

/** `usr:` may be `user:`, and `username=` may be `user.username=`. Each has its sign. */
function* fieldsMeantBy({ log, rowsOf }: SuggestionSource, name: string, sign: string): Task<string[]> {
  const names = new Set([...FILTERS.map((filter) => filter.name), ...fieldNames(log, (yield* rowsOf(''))!)]);
  const isComparison = /[<>]/.test(sign);
  return nearestNames([...names], name)
    .filter((meant) => !meant.startsWith('.'))
    .slice(0, 3)
    .map((meant) => meant + (isComparison ? sign : findFilter(meant) ? ':' : '='));
}

function* wordCandidates(source: SuggestionSource, before: string, term: string): Task<Candidate[][]> {
  const typed = term.replace(/^~/, '').toLowerCase();
  const as = (kind: Candidate['kind'], insert: string, label = insert): Candidate => ({
    kind,
    label,
    insert,
    replaces: term.length,
  });
  const fields = (isWanted: boolean): Candidate[] =>
    FILTERS.filter(
      (it) => isAlsoText(it) !== isWanted && [it.name, ...(it.shortForms ?? [])].some((form) => form.startsWith(typed)),
    ).map(({ name }) => as('field', name + (name === 'duration' ? '>' : ':')));
  const labels = yield* source.labels();
  const ofLabel = ({ kind, text, term: insert }: Label): Candidate =>
    as(kind, insert, kind === 'incident' ? text : insert);
  const phrases = phraseCandidates(labels, before);
  if (typed === '') {
    const starters =
      before.trim() === '' ? labels.filter(({ kind, text }) => kind === 'incident' || text === 'problem') : [];
    return [phrases, starters.slice(0, 4).map(ofLabel), fields(true)];
  }

  const { store } = source.log;
  const { vocabulary } = source.speller;
  yield* vocabulary.update(store, Math.min(store.endRow, store.firstRow + ROWS_TO_LEARN));
  const aliases = [typed, typed.replace(/s$/, ''), ...ALIASES.resource(typed)];
  const exact = labels.filter(({ text }) => aliases.includes(text));
  const begun = labels.filter(({ text }) => text.startsWith(typed) || text.includes(` ${typed}`));
  const words = yield* commonest(source, 'word', (text) => text.startsWith(typed) && text !== typed, 3);
  const isUnknown = words.length === 0 && !vocabulary.has(typed);
  const spellings = isUnknown ? likeliest(yield* source.speller.spellings(typed)) : [];
  const meant =
    isUnknown && typed.length > 3
      ? nearestNames(
          labels.map(({ text }) => text),
          typed,
        ).slice(0, 2)
      : [];
  const stems = [typed, ...spellings.slice(0, 1)];
  const startsPart = (text: string, stem: string): boolean => [...'-._'].some((it) => `-${text}`.includes(it + stem));
  const names = yield* commonest(
    source,
    'name',
    (text) => text !== typed && stems.some((stem) => startsPart(text, stem)),
    MAX_SUGGESTIONS,
  );
  const asText = (text: string): Candidate =>
    as(
      withoutSeparators(text) === text ? 'word' : 'name',
      /^[\p{L}\p{M}\d][\p{L}\p{M}\d._-]*$/u.test(text) ? text : quote(text),
      text,
    );
  return [
    phrases,
    fields(true).slice(0, 4),
    ...exact.map((label) => [ofLabel(label)]),
    begun
      .filter(({ kind }) => kind === 'incident')
      .slice(0, 2)
      .map(ofLabel),
    ...spellings.map((text) => [asText(text)]),
    words.map(asText),
    [
      ...begun.filter(({ kind }) => kind === 'value').slice(0, 3),
      ...labels.filter(({ text }) => meant.includes(text)),
    ].map(ofLabel),
    fields(false),
    names.map(asText),
  ];
}

/** Leaves out those that are much further off than the first, that only lengthen a nearer one, or that are terms. */
function likeliest(spellings: readonly Match[]): string[] {
  const near = spellings.filter(({ cost }) => cost < spellings[0]!.cost + 0.55).map(({ text }) => text);
  const isNew = (text: string, at: number): boolean => !near.slice(0, at).some((nearer) => text.includes(nearer));
  return near.filter((text, at) => isNew(text, at) && !isFieldTerm(text)).slice(0, 3);
}

/** Incidents whose label starts with the last few words typed. */
function phraseCandidates(labels: readonly Label[], before: string): Candidate[] {
  return labels.flatMap(({ kind, text, term }) => {
    const lengths = Array.from(text, (_, at) => text.length - at).filter((length) =>
      text.slice(0, length).includes(' '),
    );
    const replaces = lengths.find((length) =>
      ` ${before}`
        .toLowerCase()
        .replace(/[(|]/g, ' ')
        .endsWith(` ${text.slice(0, length)}`),
    );
    return kind === 'incident' && replaces ? { kind, label: text, insert: term, replaces } : [];
  });
}

function* commonest(
  { speller }: SuggestionSource,
  kind: 'word' | 'name',
  test: (text: string) => boolean,
  most: number,
): Task<string[]> {
  const found = [];
  for (const [at, entry] of speller.vocabulary.entries.entries()) {
    if (entry.kind === kind && test(entry.text)) found.push(entry);
    if (at % 2000 === 0) yield;
  }
  return found
    .sort((a, b) => b.weight - a.weight || a.text.length - b.text.length)
    .slice(0, most)
    .map(({ text }) => text);
}
