import type { Rows } from '../../model/rows';
import type { Severity } from '../../model/severity';
import type { TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { spanOf } from '../spans';
import type { Description, Episode } from './episode';
import { inputsOf } from '../row-lists';

/** One episode of one kind of evidence. */
export interface Finding {
  readonly kind: string;
  readonly severity: Severity;
  /** At most 12 cells: `etcd slow`. */
  readonly label: string;
  /** Stands by itself, with the key facts first. */
  readonly title: string;
  /** Whole sentences. */
  readonly details: readonly string[];
  /** Absent in a log that has no times. */
  readonly span?: TimeSpan;
  /** Of what the title counts: requests, calls or lines. */
  readonly count: number;
  /** Among the rows that were searched, it selects exactly `evidence`. */
  readonly query: string;
  readonly evidence: Rows;
  readonly advice: string;
  /** Where the cause lies: `etcd`, `apiserver`, `webhook`, `client`. Empty if that is unknown. */
  readonly component: string;
  /** The logs that show it. */
  readonly inputs: readonly string[];
  /** The names to act on: a webhook, a user, a member, a flag, a file. */
  readonly subjects: readonly string[];
}

/** The episodes are of one topic and one time, and differ in their subjects. */
export function findingOf(store: EventStore, episodes: readonly Episode[]): Finding {
  const { topic } = episodes[0]!;
  const described = topic.describe(episodes);
  const { title, effect = title, details, count, advice, component, subjects = [] } = described;
  const evidence = described.evidence();
  const span = spanOf(episodes);
  return {
    kind: topic.kind,
    severity: episodes.find(({ significance }) => significance === 'alarm')?.severity ?? 'info',
    label: topic.label,
    // A title such as "keeps changing its leader" would claim too much of a line or two.
    title: episodes.every(({ significance }) => significance === 'minor') ? effect : title,
    details: sentencesOf(details),
    span: Number.isNaN(span.start) ? undefined : span,
    count,
    query: evidence.query,
    evidence: evidence.rows,
    advice,
    component,
    inputs: inputsOf(store, evidence.rows),
    subjects,
  };
}

export function sentencesOf(details: Description['details']): string[] {
  return details.filter((detail): detail is string => Boolean(detail));
}
