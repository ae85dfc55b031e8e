import { includesRow } from '../../../model/rows';
import { MILLISECOND } from '../../../model/time';
import { formatDuration } from '../../../text/duration';
import { evidenceOfHits, inputTerm } from '../evidence';
import { klog } from './example-lines';
import type { Rule } from './rule';

export const restart: Rule = {
  kind: 'restart',
  summary:
    'A server that was running prints its `Version:` line again. Without shutdown lines before it, this is an error.',
  examples: {
    firing: klog('I', 1, 'Version: v1.30.2') + klog('I', 40, 'Version: v1.30.2'),
    quiet: klog('I', 1, 'Version: v1.30.2') + klog('I', 2, 'storage currentVersion: v1.30.2'),
  },
  *find({ store, rows, lifecycle }) {
    for (const { isRestart, stopping, crash, started, serving, version, previousVersion } of lifecycle.transitions) {
      if (!isRestart || !includesRow(rows, started!.row)) continue;
      const landmarks = [...stopping, started, serving].filter((hit) => hit !== undefined);
      const hits = lifecycle.withRepeats(landmarks).filter(({ row }) => includesRow(rows, row));
      const isClean = stopping.length > 0 && !crash;
      const how = crash ? 'after a crash' : isClean ? 'after a clean shutdown' : 'with no shutdown logged';
      const from = stopping[0] ?? started!;
      const wait = serving ? `, serving ${formatDuration((serving.end - from.end) / MILLISECOND)} later` : '';
      const input = inputTerm(store, hits);
      yield {
        severity: isClean ? 'warning' : 'error',
        label: 'restart',
        title: `Restart ${how}${wait}`,
        details: [
          previousVersion && previousVersion !== version
            ? `The version changed from ${previousVersion} to ${version}.`
            : `It runs ${version}.`,
          input !== '' && `In ${started!.traits.input}.`,
          !isClean && !crash && 'The process was killed, or the end of its log is missing.',
        ],
        count: 1,
        evidence: evidenceOfHits(store, hits, input),
        advice: isClean
          ? "Something asked it to stop: check the kubelet's log for a failed liveness probe or a changed manifest."
          : crash
            ? 'Read the crash just before it.'
            : "Check the container's exit code, and the kernel's log for an out-of-memory kill.",
      };
    }
  },
};
