import type { Task } from '../../model/task';
import type { Segment } from '../../store/segment';
import { addAll, difference, emptyMask, intersection, isEmpty, type Mask } from './mask';
import type { Matcher } from './matcher';

/** A term's answers take two bits an event, so this many take 30 MB for five million events. */
const MAX_TERMS = 24;

interface Entry {
  readonly matcher: Matcher;
  readonly answers: WeakMap<Segment, { readonly asked: Mask; readonly matched: Mask }>;
}

/** Keeps the answers of the terms used most recently, so that a query costs little after an edit or as the log grows. */
export class TermCache {
  private readonly entries = new Map<string, Entry>();

  /** The same matcher, but asking about each event at most once. */
  remember(matcher: Matcher): Matcher {
    const { key, cost } = matcher;
    const entry = this.entries.get(key) ?? { matcher, answers: new WeakMap() };
    this.entries.delete(key);
    this.entries.set(key, entry);
    if (this.entries.size > MAX_TERMS) this.entries.delete(this.entries.keys().next().value!);
    return { key, cost, filter: (segment, candidates) => this.filter(entry, segment, candidates) };
  }

  private *filter({ matcher, answers }: Entry, segment: Segment, candidates: Mask): Task<Mask> {
    if (!answers.has(segment)) answers.set(segment, { asked: emptyMask(), matched: emptyMask() });
    const { asked, matched } = answers.get(segment)!;
    const unknown = difference(candidates, asked);
    if (!isEmpty(unknown)) {
      const possible = this.narrow(matcher, segment, unknown);
      if (!isEmpty(possible)) addAll(matched, yield* matcher.filter(segment, possible));
      addAll(asked, unknown);
    }
    return intersection(candidates, matched);
  }

  /** An event that lacks `web` also lacks `webhook`, so each letter typed leaves less to scan. */
  private narrow({ needle }: Matcher, segment: Segment, candidates: Mask): Mask {
    if (needle === undefined) return candidates;
    let possible = candidates;
    for (const { matcher, answers } of this.entries.values()) {
      const known = matcher.needle !== undefined && needle.includes(matcher.needle) && answers.get(segment);
      if (known) possible = difference(possible, difference(known.asked, known.matched));
    }
    return possible;
  }
}
