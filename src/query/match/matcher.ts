import type { Task } from '../../model/task';
import type { Segment } from '../../store/segment';
import { addAll, difference, emptyMask, isEmpty, type Mask } from './mask';

/** What a matcher reads, cheapest first. Cheap ones run first, so that dear ones see fewer events. */
export const COST = { column: 0, bytes: 1, classifier: 2, regex: 3, decoding: 4 } as const;

/** A query, or a part of one, made ready to run against a store. */
export interface Matcher {
  /** Matchers with the same key give the same answers. */
  readonly key: string;
  readonly cost: number;
  /** The text that it looks for, in lower case, if that is all it does. */
  readonly needle?: string;
  /** Those of the candidates that match. Neither mask is changed afterwards, by either side. */
  filter(segment: Segment, candidates: Mask): Task<Mask>;
}

export function allOf(matchers: readonly Matcher[]): Matcher {
  return combine('all', matchers, function* (operands, segment, candidates) {
    let remaining = candidates;
    for (const operand of operands) {
      if (isEmpty(remaining)) break;
      remaining = yield* operand.filter(segment, remaining);
    }
    return remaining;
  });
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return combine('any', matchers, function* (operands, segment, candidates) {
    const found = emptyMask();
    for (const operand of operands) addAll(found, yield* operand.filter(segment, difference(candidates, found)));
    return found;
  });
}

export function not(operand: Matcher): Matcher {
  return {
    key: `not(${operand.key})`,
    cost: operand.cost,
    *filter(segment, candidates) {
      return difference(candidates, yield* operand.filter(segment, candidates));
    },
  };
}

function combine(
  name: string,
  matchers: readonly Matcher[],
  filter: (operands: readonly Matcher[], segment: Segment, candidates: Mask) => Task<Mask>,
): Matcher {
  if (matchers.length === 1) return matchers[0]!;
  const operands = matchers.toSorted((a, b) => a.cost - b.cost);
  return {
    key: `${name}(${operands.map(({ key }) => key).join()})`,
    cost: operands.at(-1)?.cost ?? COST.column,
    filter: (segment, candidates) => filter(operands, segment, candidates),
  };
}
