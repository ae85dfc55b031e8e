import type { Task } from '../../model/task';
import type { Segment } from '../../store/segment';
import { addAll, difference, emptyMask, intersection, isEmpty, type Mask } from './mask';
import type { Matcher } from './matcher';

/** A term's answers take two bits an event, so this many take 30 MB for five million events. */
const MAX_TERMS = 24;

/** Asks about each event at most once, so that a query costs little again after an edit or after the log has grown. */
export class RememberingMatcher implements Matcher {
  readonly key: string;
  readonly cost: number;
  private readonly answers = new WeakMap<Segment, { asked: Mask; matched: Mask }>();

  constructor(private readonly inner: Matcher) {
    this.key = inner.key;
    this.cost = inner.cost;
  }

  *filter(segment: Segment, candidates: Mask): Task<Mask> {
    let answers = this.answers.get(segment);
    if (!answers) this.answers.set(segment, (answers = { asked: emptyMask(), matched: emptyMask() }));
    const unknown = difference(candidates, answers.asked);
    if (!isEmpty(unknown)) {
      addAll(answers.matched, yield* this.inner.filter(segment, unknown));
      addAll(answers.asked, unknown);
    }
    return intersection(candidates, answers.matched);
  }
}

/** The terms used most recently. */
export class TermCache {
  private readonly terms = new Map<string, RememberingMatcher>();

  remember(matcher: Matcher): Matcher {
    const term = this.terms.get(matcher.key) ?? new RememberingMatcher(matcher);
    this.terms.delete(term.key);
    this.terms.set(term.key, term);
    if (this.terms.size > MAX_TERMS) this.terms.delete(this.terms.keys().next().value!);
    return term;
  }
}
