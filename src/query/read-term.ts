import { findField, type Field, type Operator, type Value } from './fields';
import { QUOTED, unquote } from './quoting';
import { QueryError, type Term, type TextSpan } from './syntax';

const CLOSED_QUOTE = new RegExp(QUOTED, 'y');
const LIST_ITEM = new RegExp(`(?:${QUOTED}|[^,])*`, 'y');
const FIELD_START = /^([a-z]+)(:?[<>]=?|:)/i;
const KEY_AND_VALUE = /^([\w.\-/]+)=([^]+)$/;

/** Reads the term that starts at `start`, which is neither a space, a sign nor a bracket. */
export function readTerm(query: string, start: number): Term {
  const regexEnd = query[start] === '/' ? findRegexEnd(query, start) : undefined;
  const span = { start, end: regexEnd ?? findWordEnd(query, start) };
  const text = query.slice(start, span.end);
  if (regexEnd !== undefined) return { kind: 'regex', regex: compileRegex(text.slice(1, -1), span), span };

  const phrase = unquote(text);
  if (phrase === '') throw new QueryError('These quotes are empty. Put the text to find in them.', span);
  if (phrase !== undefined) return { kind: 'phrase', text: phrase, span };

  if (text.startsWith('~')) {
    const word = unquote(text.slice(1)) ?? text.slice(1);
    if (word === '') throw new QueryError('A ~ needs a word right after it, as in ~webhok.', span);
    return { kind: 'fuzzy', text: word, span };
  }

  const [prefix = '', name = '', sign = ''] = FIELD_START.exec(text) ?? [];
  const field = findField(name);
  if (field && (sign === ':' || field.isOrdered)) {
    const operator = (sign === ':' ? sign : sign.replace(':', '')) as Operator;
    return readField(field, operator, readValues(query, start + prefix.length, span.end), span);
  }

  const [, key, value] = KEY_AND_VALUE.exec(text) ?? [];
  if (key && value) return { kind: 'key', key, value: toValue(value, span.end - value.length), span };
  return { kind: 'word', text, span };
}

/** A word runs to a space, a `|`, or a `)` that it did not open itself: `List(recursive=true)` is one word. */
function findWordEnd(query: string, start: number): number {
  let depth = 0;
  for (let position = start; position < query.length; position++) {
    const character = query[position]!;
    if (/[\s|]/.test(character) || (character === ')' && depth-- === 0)) return position;
    if (character === '(') depth++;
    else if (character === '\\' && query[position + 1] === '"') position++;
    else if (character === '"') {
      CLOSED_QUOTE.lastIndex = position;
      if (!CLOSED_QUOTE.test(query)) {
        throw new QueryError('This " needs a closing ".', { start: position, end: query.length });
      }
      position = CLOSED_QUOTE.lastIndex - 1;
    }
  }
  return query.length;
}

/** Undefined if no slash ends the term, or if its first word is a path such as `/api/v1/pods`. */
function findRegexEnd(query: string, start: number): number | undefined {
  let depth = 0;
  let inClass = false;
  let sawSpace = false;
  let isPath = false;
  for (let position = start + 1; position < query.length; position++) {
    const character = query[position]!;
    if (character === '\\') position++;
    else if (character === '/') {
      const next = query[position + 1] ?? ' ';
      const endsTerm = /\s/.test(next) || (/[|)]/.test(next) && depth <= 0 && !inClass);
      if (endsTerm) return position > start + 1 ? position + 1 : undefined;
      isPath ||= !sawSpace && /^[\w./-]*$/.test(query.slice(start, position));
    } else if (/\s/.test(character)) {
      if (isPath) return undefined;
      sawSpace = true;
    } else if (inClass) inClass = character !== ']';
    else if (character === '[') inClass = true;
    else if (character === '(') depth++;
    else if (character === ')') depth--;
  }
  return undefined;
}

function compileRegex(source: string, span: TextSpan): RegExp {
  try {
    // The u flag refuses harmless escapes such as \- and \:, so it is only for patterns that cannot do without it.
    return new RegExp(source, /\\[pPu]\{/.test(source) ? 'imu' : 'im');
  } catch (error) {
    const reason = (error as Error).message.split(': ').at(-1)!.toLowerCase();
    throw new QueryError(`Bad regular expression: ${reason}. For plain text, use quotes instead of slashes.`, span);
  }
}

function readValues(query: string, start: number, end: number): Value[] {
  const values: Value[] = [];
  for (let position = start; position <= end; position = LIST_ITEM.lastIndex + 1) {
    LIST_ITEM.lastIndex = position;
    values.push(toValue(LIST_ITEM.exec(query.slice(0, end))![0], position));
  }
  return values;
}

function toValue(typed: string, start: number): Value {
  const unquoted = unquote(typed);
  return { text: unquoted ?? typed, isQuoted: unquoted !== undefined, span: { start, end: start + typed.length } };
}

function readField(field: Field, operator: Operator, values: Value[], span: TextSpan): Term {
  if (values.some(({ text, isQuoted }) => text === '' && !isQuoted)) {
    throw new QueryError(`${field.name} needs a value, as in ${field.example}.`, span);
  }
  if (operator !== ':' && values.length > 1) throw new QueryError(`${operator} compares with one value only.`, span);
  const conditions = values.map((value) => field.read(value, operator));
  return { kind: 'field', field: field.name, operator, values, conditions, span };
}
