import { fieldValue, type Traits } from '../model/event';
import { fieldNamed } from '../model/fields';
import type { EventStore } from '../store/event-store';
import { FILTERS, findFilter, type Filter } from './syntax/filters';
import { quoteIfNeeded } from './syntax/query';

export interface Completion {
  /** The stretch of the text that a candidate replaces. */
  readonly start: number;
  readonly end: number;
  readonly candidates: readonly string[];
}

const MAX_CANDIDATES = 200;
/** Decoding is slow, so values that only the text holds come from this many events, spread over the log. */
const SAMPLED_EVENTS = 1500;

/** Completes the field name or the value that ends at the cursor. */
export function complete(text: string, cursor: number, store: EventStore): Completion {
  const before = text.slice(0, cursor);
  const isInQuotes = before.replace(/\\./g, '').split('"').length % 2 === 0;
  if (isInQuotes) return { start: cursor, end: cursor, candidates: [] };

  const term = before
    .split(/[\s(|]/)
    .at(-1)!
    .replace(/^[-!]+/, '');
  const [, name = '', list = ''] = /^([a-z]+)(?::?[<>]=?|:)(.*)$/i.exec(term) ?? [];
  const field = findFilter(name);
  const typed = field ? list.split(',').at(-1)! : term;
  const wanted = typed.toLowerCase();
  const candidates = field
    ? valuesOf(field, store, wanted).map(quoteIfNeeded)
    : FILTERS.filter((each) => [each.name, ...(each.shortForms ?? [])].some((form) => form.startsWith(wanted))).map(
        (each) => each.name + (each.name === 'duration' ? '>' : ':'),
      );
  return { start: cursor - typed.length, end: cursor, candidates };
}

function valuesOf({ name, choices }: Filter, store: EventStore, prefix: string): string[] {
  const found = new Set<string>();
  for (const value of choices ?? valuesInLog(name, store)) {
    if (value && value.toLowerCase().startsWith(prefix) && found.add(value).size === MAX_CANDIDATES) break;
  }
  return choices ? [...found] : [...found].sort();
}

function* valuesInLog(name: string, store: EventStore): Generator<string | undefined> {
  const field = fieldNamed(name);
  if (!field || field.type === 'duration' || field.storage === 'analysis') return;
  if (field.storage === 'trait') return yield* store.allTraits.map((it) => String(it[field.key as keyof Traits] || ''));
  const step = Math.ceil(store.count / SAMPLED_EVENTS);
  for (let row = store.firstRow; row < store.endRow; row += step) {
    const value = fieldValue(store.event(row), field)?.toString();
    yield field.key === 'agent' ? value?.split(/[ /]/)[0] : value;
  }
}
