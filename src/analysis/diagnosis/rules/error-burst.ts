import { isAtLeast } from '../../../model/severity';
import { MINUTE } from '../../../model/time';
import { plural } from '../../../text/numbers';
import { evidenceOfHits } from '../evidence';
import { remembering, type Hit } from '../hits';
import { episodesOf } from '../../spans';
import { tallyOf } from '../../collections';
import { listCounts, quoteHit, typicalHit } from '../wording';
import { klog, repeated } from './example-lines';
import type { Rule } from './rule';

const IN_A_MINUTE = 5;
const IN_ALL = 20;

/** Reports the errors that none of the other rules reads. */
export function errorBurst(otherRules: readonly Rule[]): Rule {
  const reads = remembering(
    (pattern) =>
      isAtLeast(pattern.severity, 'error') && !pattern.isNoise && !otherRules.some((rule) => rule.reads?.(pattern)),
  );
  return {
    kind: 'error-burst',
    summary: `Errors that no other rule knows: ${IN_A_MINUTE} within a minute, or ${IN_ALL} in one episode.`,
    examples: {
      firing: repeated(5, (second) => klog('E', second, `cannot rotate shard ${second}: disk is read-only`)),
      quiet: repeated(4, (second) => klog('E', second, `cannot rotate shard ${second}: disk is read-only`)),
    },
    reads,
    *find({ store, hitsOf }) {
      for (const hits of yield* episodesOf(hitsOf(reads))) {
        if (!isBurst(hits)) continue;
        const sources = tallyOf(hits, ({ traits }) => traits.source);
        const kinds = new Set(hits.map(({ pattern }) => pattern)).size;
        yield {
          severity: 'warning',
          label: 'errors',
          title: `${plural(hits.length, 'error')}: ${quoteHit(store, typicalHit(hits))}`,
          details: [
            kinds > 1 && `That is the commonest of ${kinds} messages.`,
            sources.length > 0 && `From ${listCounts(sources)}.`,
          ],
          count: hits.length,
          evidence: evidenceOfHits(store, hits, 'severity:error'),
          advice: 'No rule knows these errors: read the first of them, and what came just before it.',
        };
      }
    },
  };
}

function isBurst(hits: readonly Hit[]): boolean {
  return (
    hits.length >= IN_ALL || hits.slice(IN_A_MINUTE - 1).some((hit, index) => !(hit.end - hits[index]!.end > MINUTE))
  );
}
