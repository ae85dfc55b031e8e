// Calls to admission webhooks that fail.

import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { plural } from '../../../text/numbers';
import { tallyOf } from '../../collections';
import { isAudit } from '../../patterns/template';
import type { MessageRule } from '../catalogue/rule';
import { isOngoing, type Context } from '../context';
import {
  concatRows,
  sampleOf,
  stretchesOf,
  type Description,
  type Episode,
  type Stretch,
  type Topic,
} from '../episode';
import { evidenceOfLines } from '../evidence';
import { PODS_START } from '../lifecycle';
import { clientOf } from '../rule-input';
import { type Sighting } from '../lines';
import { listCounts, listNames, networkCause, programsOf, quoteRow, SAMPLE, typicalRow } from '../wording';

/** The warning, which gives the failure policy, or the error that follows it or reaches a client. */
export const WEBHOOK_FAILS: MessageRule = {
  kind: 'webhook-failing',
  match: [
    /failed calling (?:admission )?webhook, failing (?:open|closed) (?<subject>[^\s:]+)/i,
    /failed calling (?:admission )?webhook "(?<subject>[^"\s]+)"/,
  ],
  severity: 'error',
  label: 'webhook',
  title: '',
  advice: '',
};

/** Callers that wait out a webhook's timeout, of up to 30 s, fail in waves with nothing logged in between. */
const LONGEST_CALL = 31 * SECOND;

const ADVICE: Readonly<Record<string, string>> = {
  'service not found':
    'Its Service is missing: finish installing it, or delete the webhook configuration that was left behind.',
  'no endpoints': 'Its Service has no ready pod: check the pods behind it.',
  'connection refused': "Nothing listens at its address: check its pods and the Service's target port.",
  'timed out': 'Check its pods, and any firewall or network policy between the control plane and them.',
  'certificate expired': 'Renew its serving certificate, and restart its pods.',
  'certificate not trusted': "The configuration's caBundle is not the CA of its serving certificate: inject it again.",
  'certificate is for another name':
    "Issue its serving certificate for the name that is called: the Service's, ending in .svc.",
};

export function* findFailingWebhooks(context: Context, sightings: readonly Sighting[]): Task<Episode[]> {
  const episodes: Episode[] = [];
  for (const { subject, rows } of sightings) {
    const topic: Topic = {
      kind: 'webhook-failing',
      label: 'webhook',
      incident: `failing ${subject}`,
      causes: [
        `webhook-slow ${subject}`,
        'webhook-slow ',
        ...(policyOf(context, rows) === 'open' ? [] : ['server-errors']),
      ],
      describe: (some) => describe(context, subject, concatRows(some)),
    };
    const timesOut = causesOf(context, rows).some(([cause]) => cause === 'timed out');
    for (const stretch of stretchesOf(context.store, rows, timesOut ? LONGEST_CALL : undefined)) {
      const severity = policyOf(context, stretch.rows) === 'open' ? 'warning' : 'error';
      episodes.push({ ...stretch, topic, severity, standing: standingOf(context, stretch) });
    }
    yield;
  }
  return episodes;
}

function standingOf(context: Context, stretch: Stretch): Episode['standing'] {
  const { store, lifecycle } = context;
  const causes = causesOf(context, stretch.rows).map(([cause]) => cause);
  if (causes.length > 0 && causes.every((cause) => cause === 'caller gave up')) return 'weak';
  const isPodAbsent = causes.every((cause) => /^(no endpoints|connection refused|no route|timed out)/.test(cause));
  const isInCluster = store.text(stretch.rows[0]!).includes('.svc');
  const isRace = isPodAbsent && isInCluster && lifecycle.excuses(stretch, stretch.rows[0]!, PODS_START);
  return isRace && !isOngoing(context, stretch) ? 'routine' : 'alarm';
}

function templateAt({ patterns }: Context, row: Row): string {
  return patterns.patternAt(row).template;
}

function causesOf(context: Context, rows: Rows): [string, number][] {
  return tallyOf(sampleOf(rows, 4 * SAMPLE), (row) => networkCause(templateAt(context, row)));
}

/** Only a rejected request carries the error to a client. */
function policyOf(context: Context, rows: Rows): 'open' | 'closed' | undefined {
  const says = (words: RegExp): boolean => sampleOf(rows, SAMPLE).some((row) => words.test(templateAt(context, row)));
  return says(/failing closed|Internal error occurred/) ? 'closed' : says(/failing open/) ? 'open' : undefined;
}

/** One call can leave a warning, an error, an audit event and a line in its client's log. Only one kind is counted. */
function callsIn(context: Context, rows: Rows): Rows {
  const audited = rows.filter((row) => isAudit(context.store.traits(row)));
  const warned = rows.filter(
    (row) => !isAudit(context.store.traits(row)) && templateAt(context, row).includes(', failing '),
  );
  return [warned, audited, rows].find(({ length }) => length > 0)!;
}

function describe(context: Context, name: string, rows: Rows): Description {
  const { store, patterns } = context;
  const calls = callsIn(context, rows);
  const policy = policyOf(context, rows);
  const causes = causesOf(context, calls);
  const causeNames = causes.map(([cause]) => cause);
  const facts = [plural(calls.length, 'call'), listNames(causeNames, 2)].filter(Boolean).join(', ');
  const audited = sampleOf(
    rows.filter((row) => isAudit(store.traits(row))),
    SAMPLE / 4,
  );
  const clients = [
    ...tallyOf(audited, (row) => clientOf(store.event(row))).map(([client]) => client),
    ...programsOf(
      context,
      rows.filter((row) => !/^(apiserver|audit|k3s|)$/.test(patterns.componentAt(row))),
    ),
  ];
  return {
    // The outcome comes first, because a long name would push it off an 80-column screen.
    title: `Failed${policy ? ` ${policy}` : ''}: ${name} (${facts})`,
    effect: `Calls to webhook ${name} failed${policy ? ` ${policy}` : ''} (${facts})`,
    details: [
      policy === 'closed' && 'These requests were rejected because the webhook failed.',
      policy === 'open' && 'These requests went ahead without the webhook.',
      causes.length > 2 && `Causes, in a sample: ${listCounts(causes)}.`,
      clients.length > 0 && `Clients: ${listNames(clients)}.`,
      !isAudit(store.traits(calls[0]!)) && `For example: ${quoteRow(context, typicalRow(context, calls))}`,
    ],
    advice: ADVICE[causeNames[0] ?? ''] ?? "Check the webhook's pods, their logs and its serving certificate.",
    component: 'webhook',
    subjects: [name],
    count: calls.length,
    evidence: () => evidenceOfLines(context, rows),
  };
}
