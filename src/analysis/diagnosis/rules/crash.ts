import { SECOND } from '../../../model/time';
import { evidenceOfHits, inputTerm } from '../evidence';
import type { PatternTest } from '../hits';
import { splitAtGaps } from '../../spans';
import { groupBy } from '../../collections';
import { quoteHit } from '../wording';
import { klog } from './example-lines';
import type { Rule } from './rule';

const reads: PatternTest = ({ severity }) => severity === 'fatal';

export const crash: Rule = {
  kind: 'crash',
  summary: 'The process died: it logged a fatal line, panicked, or dumped its goroutines on a signal.',
  examples: {
    firing: klog('F', 10, 'Error creating leases: error creating storage factory: context deadline exceeded'),
    quiet: klog('E', 10, 'Observed a panic: runtime error: index out of range'),
  },
  reads,
  *find({ store, hitsOf }) {
    for (const ofInput of groupBy(hitsOf(reads), ({ traits }) => traits.input).values()) {
      // A dying process can print several fatal lines.
      for (const hits of splitAtGaps(ofInput, SECOND)) {
        const message = quoteHit(store, hits[0]!);
        const signal = /^SIG[A-Z]+/.exec(message)?.[0];
        const input = inputTerm(store, hits);
        yield {
          severity: 'fatal',
          label: 'crash',
          title: signal ? `Crash: ${signal}, with a goroutine dump` : `Crash: ${message}`,
          details: [
            input !== '' && `In ${hits[0]!.traits.input}.`,
            hits[0]!.traits.source === '' &&
              /^(SIG|panic:|fatal error:)/.test(message) &&
              'A dump has no time of its own; this is the time of the line before it.',
          ],
          count: hits.length,
          evidence: evidenceOfHits(store, hits, 'severity:fatal', input),
          advice:
            signal === 'SIGQUIT'
              ? 'Someone sent this signal to get the dump: find out who.'
              : 'Read the event and the errors just before it.',
        };
      }
    }
  },
};
