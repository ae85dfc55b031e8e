import type { Severity } from '../../../model/severity';
import { SECOND, type TimeSpan } from '../../../model/time';
import { formatClock } from '../../../text/clock';
import { plural } from '../../../text/numbers';
import { evidenceOfHits } from '../evidence';
import { remembering, type Hit } from '../hits';
import { episodesOf } from '../../spans';
import { quoteHit, typicalHit } from '../wording';
import type { Context, Draft, Rule } from './rule';

export interface MessageRule extends Pick<Rule, 'kind' | 'summary' | 'examples'>, Pick<Draft, 'label' | 'advice'> {
  readonly severity: Severity | ((hits: readonly Hit[]) => Severity);
  /** Tested against templates, in which names and numbers are `*`. Wording counts and level does not: JSON logs have none. */
  readonly matches: RegExp;
  /** Fewer lines than this in one episode are routine. */
  readonly minimum?: number;
  readonly isRoutineInTransition?: boolean;
  /** A storage stall causes these lines, so a finding names the stall that it coincides with. */
  readonly followsStalls?: boolean;
  /** `message` is a typical one, with its names. The number of lines is added to the title. */
  title(message: string, hits: readonly Hit[]): string;
}

/** A rule that reports each episode of some known messages. */
export function messageRule(rule: MessageRule): Rule & Required<Pick<Rule, 'reads'>> {
  const { kind, summary, examples, label, advice, severity, minimum = 1 } = rule;
  const reads = remembering(
    ({ template, isNoise }) => !isNoise && !template.startsWith('Trace ') && rule.matches.test(template),
  );
  return {
    kind,
    summary,
    examples,
    reads,
    *find(context) {
      const { store, lifecycle } = context;
      for (const hits of yield* episodesOf(context.hitsOf(reads))) {
        if (hits.length < minimum || (rule.isRoutineInTransition && hits.every(lifecycle.isInTransition))) continue;
        const evidence = evidenceOfHits(store, hits);
        const message = quoteHit(store, typicalHit(hits));
        yield {
          severity: typeof severity === 'string' ? severity : severity(hits),
          label,
          title: `${rule.title(message, hits)} (${plural(hits.length, 'line')})`,
          details: [rule.followsStalls && stallRemark(context, evidence), `For example: ${message}`],
          count: hits.length,
          evidence,
          advice,
        };
      }
    },
  };
}

export function anyHitSays(hits: readonly Hit[], wording: RegExp): boolean {
  return [...new Set(hits.map(({ pattern }) => pattern))].some(({ template }) => wording.test(template));
}

function stallRemark({ store, stalls }: Context, { start, end }: TimeSpan): string | undefined {
  const [stall] = stalls.touching({ start: start - SECOND, end });
  return stall && `This coincides with the storage stall at ${formatClock(stall.start, store.zoneOffset, 0)}.`;
}
