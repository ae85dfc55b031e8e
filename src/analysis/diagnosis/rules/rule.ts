import type { Rows } from '../../../model/rows';
import type { Severity } from '../../../model/severity';
import type { EventStore } from '../../../store/event-store';
import type { Evidence } from '../evidence';
import type { Hit, PatternTest } from '../hits';
import type { Lifecycle } from '../lifecycle';
import type { SlowRequest } from '../../requests/slow-requests';
import type { SpanIndex } from '../../spans';
import type { Stall } from '../stalls';
import type { Unexplained } from '../unexplained';

export interface Rule {
  readonly kind: string;
  /** When it fires, for the manual. */
  readonly summary: string;
  /** Two short logs: one that gives this kind of finding, and a near miss that does not. */
  readonly examples: { readonly firing: string; readonly quiet: string };
  /** The patterns whose events the rule wants from `hitsOf`. */
  readonly reads?: PatternTest;
  /** Yields each finding, and may yield nothing in between to pause. */
  find(context: Context): Generator<Draft | void, void, void>;
}

/** What is worked out once for all rules. */
export interface Context {
  readonly store: EventStore;
  readonly rows: Rows;
  readonly lifecycle: Lifecycle;
  readonly slow: SpanIndex<SlowRequest>;
  readonly stalls: SpanIndex<Stall>;
  readonly unexplained: Unexplained;
  /** For the `reads` of any rule. In the order of the log. */
  hitsOf(test: PatternTest): readonly Hit[];
}

export interface Draft {
  readonly severity: Severity;
  readonly label: string;
  readonly title: string;
  /** Entries that are not text are left out. */
  readonly details: readonly (string | false | undefined)[];
  readonly count: number;
  /** Orders the findings of one rule; by default the count. */
  readonly weight?: number;
  readonly evidence: Evidence;
  readonly advice: string;
}
