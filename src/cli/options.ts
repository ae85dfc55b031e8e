import { UserError } from '../model/errors';
import { HOUR, MINUTE, type Zone } from '../model/time';
import { isZoneName } from '../parse/time/named-zone';
import { addTerm, fieldTerm } from '../query/edit';
import { parseQuery } from '../query/parse-query';
import type { Arguments } from './arguments';
import type { FlagName } from './flags';

export type ColorChoice = 'auto' | 'always' | 'never';

/** The command line, checked. When a flag is repeated, filters add up, and otherwise the last one counts. */
export interface Options {
  readonly operands: readonly string[];
  /** `-q` with the shorthands' terms added. */
  readonly query: string;
  readonly year?: number;
  readonly zone?: Zone;
  readonly color: ColorChoice;
  readonly context: number;
  readonly maxBytes?: number;
  has(flag: FlagName): boolean;
  value(flag: FlagName): string | undefined;
}

export function readOptions({ operands, flags }: Arguments): Options {
  const value = (flag: FlagName): string | undefined => flags.get(flag)?.at(-1);
  const read = <Value>(flag: FlagName, parse: (text: string) => Value): Value | undefined =>
    flags.has(flag) ? parse(value(flag)!) : undefined;
  for (const [flag, values] of flags) {
    // An unset shell variable must not quietly widen a filter or drop a file name.
    if (flag !== 'query' && values.includes('')) throw new UserError(`--${flag} is empty. Give it a value.`);
  }
  return {
    operands,
    query: buildQuery(flags),
    year: read('year', parseYear),
    zone: read('tz', parseZone),
    color: (value('color') ?? 'auto') as ColorChoice,
    context: read('context', parseContext) ?? 0,
    maxBytes: read('max-memory', parseSize),
    has: (flag) => flags.has(flag),
    value,
  };
}

function buildQuery(flags: Arguments['flags']): string {
  const terms = [
    ...(flags.get('query') ?? []),
    ...(['severity', 'source', 'resource'] as const).flatMap((field) => anyOf(field, flags.get(field) ?? [])),
    ...(['since', 'until'] as const).flatMap((field) => anyOf(field, flags.get(field)?.slice(-1) ?? [])),
  ];
  // Each part is checked alone, so that an open quote in one cannot swallow the next.
  for (const part of terms) parseQuery(part);
  return terms.reduce((query, term) => addTerm(query, term), '');
}

function anyOf(field: string, values: readonly string[]): string[] {
  if (values.length === 0) return [];
  const toTerm = (value: string): string => {
    if (/[\s"()|]/.test(value)) return fieldTerm(field, value);
    return /^[<>]/.test(value) ? field + value : `${field}:${value}`;
  };
  const lists = values.map((value) => value.trim().replace(/\s*,\s*/g, ','));
  const terms = lists.some((list) => /[\s"()|<>]/.test(list)) ? lists.map(toTerm) : [toTerm(lists.join(','))];
  return terms.length === 1 ? terms : [`(${terms.join(' | ')})`];
}

function parseYear(text: string): number {
  const year = /^\d{4}$/.test(text) ? Number(text) : NaN;
  if (year >= 1970 && year <= 2200) return year;
  throw new UserError(`--year cannot be "${text}". Use a year from 1970 to 2200.`);
}

function parseZone(text: string): Zone {
  if (/^(?:utc|gmt|z)$/i.test(text)) return 0;
  const [, sign, hours, minutes = 0] = /^(?:utc|gmt)?([+-]?)(\d\d?)(?::?([0-5]\d))?$/i.exec(text) ?? [];
  if (Number(hours) <= 14) return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE) || 0;
  if (isZoneName(text)) return text;
  throw new UserError(`--tz cannot be "${text}". Use UTC, an offset such as -05:00, or a name such as Europe/Berlin.`);
}

function parseSize(text: string): number {
  const [, amount, prefix = '', binary] = /^(\d+(?:\.\d+)?) ?([kmgt])(i?)b?$/i.exec(text) ?? [];
  const bytes = Math.round(Number(amount) * (binary ? 1024 : 1000) ** ' kmgt'.indexOf(prefix.toLowerCase()));
  if (bytes > 0) return bytes;
  throw new UserError(`--max-memory cannot be "${text}". Use a size, such as 500MB or 4GB.`);
}

function parseContext(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new UserError(`--context cannot be "${text}". Use a number of events, such as 3.`);
}
