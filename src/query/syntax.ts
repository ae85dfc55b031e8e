import { UserError } from '../model/errors';
import type { Condition, Operator, Value } from './fields';

/** A stretch of the query's text; `end` is excluded. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

export class QueryError extends UserError {
  constructor(
    message: string,
    readonly span: TextSpan,
  ) {
    super(message);
  }
}

type Node<Kind extends string, Parts> = Readonly<{ kind: Kind; span: TextSpan } & Parts>;

/** `resource:pods,leases`. Each value has its condition, and an event must meet one of them. */
export type FieldTerm = Node<
  'field',
  { field: string; operator: Operator; values: readonly Value[]; conditions: readonly Condition[] }
>;

export type TextTerm = Node<'word' | 'phrase' | 'fuzzy', { text: string }>;

export type Term = TextTerm | Node<'regex', { regex: RegExp }> | Node<'key', { key: string; value: Value }> | FieldTerm;

export type Query =
  | Term
  | Node<'and', { operands: readonly Query[] }>
  | Node<'or', { operands: readonly Query[] }>
  | Node<'not', { operand: Query }>
  | Node<'group', { operand: Query }>;

/** The parts that an event must each satisfy. Only these belong to a pane, or are rewritten by a key. */
export function topLevelParts(query: Query): readonly Query[] {
  return query.kind === 'and' ? query.operands : [query];
}

export function termsOf(query: Query, isNegated = false): { term: Term; isNegated: boolean }[] {
  switch (query.kind) {
    case 'and':
    case 'or':
      return query.operands.flatMap((operand) => termsOf(operand, isNegated));
    case 'not':
    case 'group':
      return termsOf(query.operand, isNegated !== (query.kind === 'not'));
    default:
      return [{ term: query, isNegated }];
  }
}

/** A top-level `field:…` or `-field:…`. The span includes the sign. */
export interface FieldPart {
  readonly term: FieldTerm;
  readonly isNegated: boolean;
  readonly span: TextSpan;
}

export function asFieldPart(part: Query): FieldPart | undefined {
  const term = part.kind === 'not' ? part.operand : part;
  return term.kind === 'field' ? { term, isNegated: part.kind === 'not', span: part.span } : undefined;
}

export function fieldParts(query: Query, field: string): FieldPart[] {
  return topLevelParts(query)
    .flatMap((part) => asFieldPart(part) ?? [])
    .filter(({ term }) => term.field === field);
}
