/*
 * query = all ("|" all)*
 * all   = part*
 * part  = ("-" | "!") part | "(" query ")" | term
 */
import type { Micros } from '../model/time';
import { readTerm } from './read-term';
import { QueryError, termsOf, type Query } from './syntax';
import { dependsOnEnd } from './time-bounds';

export { QueryError, type Query };

const MAX_DEPTH = 50;

/** Throws a QueryError that says what is wrong or, in half-typed text, what is missing. */
export function parseQuery(text: string): Query {
  return new Parser(text).parse();
}

/**
 * Whether the query's meaning depends on events that come later, so that it cannot be applied as a log streams by.
 * `start` settles most clock times: the time of the log's first event, and the zone of its clock.
 */
export function needsWholeLog(query: Query, start?: { time: Micros; zone: Micros }): boolean {
  return termsOf(query).some(({ term }) =>
    term.kind === 'field'
      ? term.conditions.some((condition) => condition.on === 'time' && dependsOnEnd(condition.moment, start))
      : term.kind === 'fuzzy',
  );
}

class Parser {
  private position = 0;

  constructor(private readonly text: string) {}

  parse(): Query {
    const query = this.alternatives(0);
    if (this.peek() === ')') this.fail('This ) closes nothing. To search for it, put the text in quotes.');
    return query;
  }

  private alternatives(depth: number): Query {
    const operands = [this.conjunction(depth)];
    while (this.peek() === '|') {
      const bar = this.position++;
      operands.push(this.conjunction(depth));
      if (operands.slice(-2).some(isEmpty)) this.fail('A | needs a term on each side.', bar);
    }
    return this.join('or', operands);
  }

  private conjunction(depth: number): Query {
    const operands: Query[] = [];
    while (!endsConjunction(this.peek())) operands.push(this.part(depth));
    return this.join('and', operands);
  }

  private part(depth: number): Query {
    if (depth > MAX_DEPTH) this.fail(`The query is nested more than ${MAX_DEPTH} deep. Remove some brackets.`);
    const start = this.position;
    const [first, second] = [this.text[start], this.text[start + 1]];
    if (first === '(') return this.group(depth);
    // Two dashes start a pasted flag, such as --etcd-servers.
    if (first === '!' || (first === '-' && second !== '-')) {
      if (endsConjunction(second) || /\s/.test(second!)) this.fail(`A ${first} needs a term right after it.`);
      this.position++;
      const operand = this.part(depth + 1);
      return { kind: 'not', operand, span: { start, end: this.position } };
    }
    const term = readTerm(this.text, start);
    this.position = term.span.end;
    return term;
  }

  private group(depth: number): Query {
    const start = this.position++;
    const operand = this.alternatives(depth + 1);
    if (this.peek() !== ')') this.fail('This ( needs a closing ).', start);
    if (isEmpty(operand)) this.fail('These brackets are empty. Put a term in them.', start);
    return { kind: 'group', operand, span: { start, end: ++this.position } };
  }

  private join(kind: 'and' | 'or', operands: Query[]): Query {
    if (operands.length === 1) return operands[0]!;
    const start = operands[0]?.span.start ?? this.position;
    return { kind, operands, span: { start, end: operands.at(-1)?.span.end ?? start } };
  }

  /** The next character that is not a space. */
  private peek(): string | undefined {
    while (/\s/.test(this.text[this.position] ?? '')) this.position++;
    return this.text[this.position];
  }

  private fail(message: string, start = this.position): never {
    throw new QueryError(message, { start, end: start + 1 });
  }
}

function endsConjunction(character: string | undefined): boolean {
  return character === undefined || character === '|' || character === ')';
}

function isEmpty(query: Query): boolean {
  return query.kind === 'and' && query.operands.length === 0;
}
