import { SECOND } from '../../../model/time';
import { plural } from '../../../text/numbers';
import { evidenceOfHits } from '../evidence';
import { remembering, type Hit } from '../hits';
import { episodesOf } from '../../spans';
import { groupBy, tallyOf } from '../../collections';
import { isAudit } from '../../patterns/template';
import { listCounts, listNames, networkCause, quoteHit, typicalHit } from '../wording';
import { klog } from './example-lines';
import type { Rule } from './rule';

/** The warning, which gives the failure policy, or the error that follows it when the policy is to ignore. */
const FAILURE = /failed calling (?:admission )?webhook(?:, failing (open|closed) ([^\s:]+)| \\*"([^"\\\s]+))/i;

const reads = remembering(({ template }) => FAILURE.test(template));

/** Callers that wait out a webhook's timeout, of up to 30 s, fail in waves with nothing logged in between. */
const LONGEST_CALL = 31 * SECOND;

const ADVICE: Readonly<Record<string, string>> = {
  'service not found':
    'Its Service is missing: finish installing it, or delete the webhook configuration that was left behind.',
  'no endpoints': 'Its Service has no ready pod: check the pods behind it.',
  'connection refused': "Nothing listens at its address: check its pods and the Service's target port.",
  'timed out': 'Check its pods, and any firewall or network policy between the control plane and them.',
};

export const webhookFailing: Rule = {
  kind: 'webhook-failing',
  summary: 'Calls to a webhook fail. Failing closed rejects requests and is an error; failing open skips the webhook.',
  examples: {
    firing: klog(
      'W',
      10,
      'Failed calling webhook, failing closed a.example.com: failed calling webhook "a.example.com": EOF',
    ),
    quiet: klog('W', 10, 'rejected by webhook "a.example.com": replicas must be at least 2'),
  },
  reads,
  *find({ store, hitsOf }) {
    for (const [name, ofWebhook] of groupBy(hitsOf(reads), (hit) => failureIn(hit).name)) {
      const timesOut = ofWebhook.some((hit) => failureIn(hit).cause === 'timed out');
      for (const hits of yield* episodesOf(ofWebhook, timesOut ? LONGEST_CALL : undefined)) {
        const isClosed = hits.some((hit) => failureIn(hit).policy === 'closed');
        const isOpen = hits.some((hit) => failureIn(hit).policy === 'open');
        const calls = callsIn(hits);
        const causes = tallyOf(calls, (hit) => failureIn(hit).cause);
        const cause = causes[0]?.[0];
        const outcome = isClosed ? 'Failed closed' : isOpen ? 'Failed open' : 'Failed';
        const facts = [
          plural(calls.length, 'call'),
          cause &&
            listNames(
              causes.map(([name]) => name),
              2,
            ),
        ];
        yield {
          severity: isClosed ? 'error' : 'warning',
          label: 'webhook',
          // The outcome comes first, because a long name would push it off an 80-column screen.
          title: `${outcome}: ${name} (${facts.filter(Boolean).join(', ')})`,
          details: [
            isClosed ? 'These requests were rejected.' : isOpen && 'These requests went ahead without the webhook.',
            causes.length > 1 && `Causes: ${listCounts(causes)}.`,
            !isAudit(calls[0]!.traits) && `For example: ${quoteHit(store, typicalHit(calls))}`,
          ],
          count: calls.length,
          evidence: evidenceOfHits(store, hits),
          advice: cause?.startsWith('certificate')
            ? "Check its serving certificate and the configuration's caBundle."
            : (ADVICE[cause ?? ''] ?? "Check the webhook's pods and their logs."),
        };
      }
    }
  },
};

interface Failure {
  readonly name: string;
  readonly policy: string | undefined;
  readonly cause: string | undefined;
}

const failures = new WeakMap<Hit['pattern'], Failure>();

function failureIn({ pattern }: Hit): Failure {
  if (!failures.has(pattern)) {
    const [, policy, name, quotedName] = FAILURE.exec(pattern.template)!;
    failures.set(pattern, { name: name ?? quotedName!, policy, cause: networkCause(pattern.template) });
  }
  return failures.get(pattern)!;
}

/** One call can leave a warning, an error and an audit event. Only one of these kinds is counted. */
function callsIn(hits: readonly Hit[]): readonly Hit[] {
  const kinds = groupBy(hits, (hit) => (isAudit(hit.traits) ? 'audit' : failureIn(hit).policy ? 'warning' : 'error'));
  return kinds.get('warning') ?? kinds.get('audit') ?? hits;
}
