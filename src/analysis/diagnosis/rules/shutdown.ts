import { includesRow } from '../../../model/rows';
import { evidenceOfHits, inputTerm } from '../evidence';
import { klog } from './example-lines';
import type { Rule } from './rule';

export const shutdown: Rule = {
  kind: 'shutdown',
  summary: 'A server shuts down in good order, and the log shows no start after it.',
  examples: {
    firing: klog('I', 10, 'Shutting down kubernetes service endpoint reconciler'),
    quiet: klog('I', 10, '[graceful-termination] waiting for shutdown to be initiated'),
  },
  *find({ store, rows, lifecycle }) {
    for (const { stopping, started } of lifecycle.transitions) {
      const hits = started ? [] : lifecycle.withRepeats(stopping).filter(({ row }) => includesRow(rows, row));
      if (hits.length === 0) continue;
      yield {
        severity: 'info',
        label: 'shutdown',
        title: 'Shutdown on request; the log shows no start after it',
        details: [],
        count: 1,
        evidence: evidenceOfHits(store, hits, inputTerm(store, hits)),
        advice:
          "If nobody meant to stop it, check the kubelet's log for a failed liveness probe or a changed manifest.",
      };
    }
  },
};
