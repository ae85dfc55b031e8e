import type { Task } from '../../model/task';
import { BLOCK_ROWS, type Block } from '../../store/block';
import { BlockCache } from '../../store/block-cache';
import type { EventStore } from '../../store/event-store';
import { addAll, difference, emptyMask, intersection, isEmpty, type Mask } from './mask';
import type { Matcher } from './matcher';

/** A term's answers take two bits an event, so this many take 30 MB for five million events. */
const MAX_TERMS = 24;

interface Answers {
  readonly asked: Mask;
  readonly matched: Mask;
}

interface Entry {
  readonly matcher: Matcher;
  readonly answers: BlockCache<Answers>;
}

/** Keeps the answers of the terms used most recently, so that a query costs little after an edit or as the log grows. */
export class TermCache {
  private readonly entries = new Map<string, Entry>();

  constructor(private readonly store: EventStore) {}

  /** The same matcher, but asking about each event at most once. */
  remember(matcher: Matcher): Matcher {
    const { key, cost } = matcher;
    const create = (): Answers => ({ asked: emptyMask(), matched: emptyMask() });
    const entry = this.entries.get(key) ?? {
      matcher,
      answers: new BlockCache({ create, byteSize: () => BLOCK_ROWS / 4 }),
    };
    this.entries.delete(key);
    this.entries.set(key, entry);
    if (this.entries.size > MAX_TERMS) {
      const oldest = this.entries.values().next().value!;
      oldest.answers.clear(this.store.blocks());
      this.entries.delete(oldest.matcher.key);
    }
    return { key, cost, filter: (block, candidates) => this.filter(entry, block, candidates) };
  }

  private *filter(entry: Entry, block: Block, candidates: Mask): Task<Mask> {
    const { matcher, answers } = entry;
    if (this.entries.get(matcher.key) !== entry) return yield* matcher.filter(block, candidates);
    const { asked, matched } = answers.of(block);
    const unknown = difference(candidates, asked);
    if (!isEmpty(unknown)) {
      const possible = this.narrow(matcher, block, unknown);
      if (!isEmpty(possible)) addAll(matched, yield* matcher.filter(block, possible));
      addAll(asked, unknown);
    }
    return intersection(candidates, matched);
  }

  /** An event that lacks `web` also lacks `webhook`, so each letter typed leaves less to scan. */
  private narrow({ needle }: Matcher, block: Block, candidates: Mask): Mask {
    if (needle === undefined) return candidates;
    let possible = candidates;
    for (const { matcher, answers } of this.entries.values()) {
      const known = matcher.needle !== undefined && needle.includes(matcher.needle) && answers.peek(block);
      if (known) possible = difference(possible, difference(known.asked, known.matched));
    }
    return possible;
  }
}
