import type { Severity } from '../../model/severity';
import type { TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { inputsOf } from '../row-lists';
import { spanOf } from '../spans';
import type { Description, Episode } from './episode';
import type { Evidence, Selectors } from './evidence';
import { describe } from './topic';

/** One episode of one kind of evidence. */
export interface Finding extends Omit<Description, 'effect'>, Evidence {
  readonly kind: string;
  readonly severity: Severity;
  /** At most 12 cells: `etcd slow`. */
  readonly label: string;
  /** Absent in a log that has no times. */
  readonly span?: TimeSpan;
  /** The logs that show it. */
  readonly inputs: readonly string[];
}

/** The episodes are of one topic and one time, and differ in their subjects. */
export function findingOf(store: EventStore, selectors: Selectors, episodes: readonly Episode[]): Finding {
  const { kind, label } = episodes[0]!.topic;
  const { title, effect = title, ...described } = describe(episodes);
  const { query, evidence } = selectors.evidenceOf(episodes);
  const span = spanOf(episodes);
  return {
    ...described,
    kind,
    label,
    query,
    evidence,
    severity: episodes.find(({ significance }) => significance === 'alarm')?.severity ?? 'info',
    // A title such as "keeps changing its leader" would claim too much of a line or two.
    title: episodes.every(({ significance }) => significance === 'minor') ? effect : title,
    span: Number.isNaN(span.start) ? undefined : span,
    inputs: inputsOf(store, evidence),
  };
}
