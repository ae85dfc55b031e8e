import type { LogEvent, Traits } from '../model/event';
import type { EventStore } from '../store/event-store';
import { FIELDS, findField, type Field } from './fields';
import { quoteIfNeeded } from './quoting';

export interface Completion {
  /** The stretch of the text that a candidate replaces. */
  readonly start: number;
  readonly end: number;
  readonly candidates: readonly string[];
}

const MAX_CANDIDATES = 200;
/** Decoding is slow, so values that only the text holds come from this many events, spread over the log. */
const SAMPLED_EVENTS = 1500;

const FROM_TRAITS: Readonly<Record<string, (traits: Traits) => string>> = {
  source: (traits) => traits.source,
  resource: (traits) => traits.resource,
  input: (traits) => traits.input,
  verb: (traits) => traits.verb,
  status: (traits) => (traits.status === 0 ? '' : String(traits.status)),
};

const FROM_DETAILS: Readonly<Record<string, (event: LogEvent) => string | undefined>> = {
  namespace: (event) => event.namespace,
  name: (event) => event.name,
  agent: (event) => event.agent?.split(/[ /]/)[0],
  audit: (event) => event.auditId,
  trace: (event) => event.trace?.id,
};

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
  const field = findField(name);
  const typed = field ? list.split(',').at(-1)! : term;
  const wanted = typed.toLowerCase();
  const candidates = field
    ? valuesOf(field, store, wanted).map(quoteIfNeeded)
    : FIELDS.filter((each) => [each.name, ...(each.shortForms ?? [])].some((form) => form.startsWith(wanted))).map(
        (each) => each.name + (each.name === 'duration' ? '>' : ':'),
      );
  return { start: cursor - typed.length, end: cursor, candidates };
}

function valuesOf({ name, choices }: Field, store: EventStore, prefix: string): string[] {
  const found = new Set<string>();
  for (const value of choices ?? valuesInLog(name, store)) {
    if (value && value.toLowerCase().startsWith(prefix) && found.add(value).size === MAX_CANDIDATES) break;
  }
  return choices ? [...found] : [...found].sort();
}

function* valuesInLog(field: string, store: EventStore): Generator<string | undefined> {
  const [fromTraits, fromDetails] = [FROM_TRAITS[field], FROM_DETAILS[field]];
  if (fromTraits) for (const traits of store.allTraits) yield fromTraits(traits);
  if (!fromDetails) return;
  const step = Math.ceil(store.count / SAMPLED_EVENTS);
  for (let row = store.firstRow; row < store.endRow; row += step) yield fromDetails(store.event(row));
}
