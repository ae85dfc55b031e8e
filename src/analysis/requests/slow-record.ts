import { detach } from '../../model/byte-string';
import type { LogEvent, Traits } from '../../model/event';
import type { Row } from '../../model/rows';
import type { TimeSpan } from '../../model/time';
import type { Trace } from '../../model/trace';
import type { EventStore } from '../../store/event-store';
import { parseDuration } from '../../text/duration';
import { timeByCategory, type Category } from '../traces/attribution';
import { isAudit } from '../patterns/template';
import { webhookOf } from '../traces/causes';

/** Whether a request waited for etcd: the log shows that it did, leaves it open, or shows that it did not. */
export type StorageWait = 'shown' | 'possible' | 'no';

export interface WebhookCall {
  /** Empty if the log shows only that some webhook was slow. */
  readonly name: string;
  readonly ms: number;
}

/** What one slow event says about where its time went. */
export interface SlowRecord extends TimeSpan {
  readonly row: Row;
  readonly traits: Traits;
  readonly durationMs: number;
  readonly auditId: string;
  readonly traceId: string;
  readonly namespace: string;
  readonly name: string;
  readonly client: string;
  /** A health check, which reads from etcd. */
  readonly isProbe: boolean;
  readonly storageWait: StorageWait;
  readonly webhooks: readonly WebhookCall[];
}

type Blame = Pick<SlowRecord, 'storageWait' | 'webhooks'>;

/** A wait this long explains a request of 500 ms, and is a fault of its own in a longer one. */
const NOTABLE_MS = 400;

export function readSlowRecord(store: EventStore, row: Row): SlowRecord {
  const event = store.event(row);
  const blame = event.trace ? blameTrace(event.trace) : isAudit(event) ? blameAudit(event) : blameAccess(event);
  return {
    row,
    start: store.startTime(row),
    end: store.time(row),
    traits: store.traits(row),
    durationMs: event.durationMs!,
    auditId: detach(event.auditId ?? ''),
    traceId: detach(event.trace?.id ?? ''),
    namespace: detach(event.namespace ?? ''),
    name: detach(event.name ?? ''),
    client: detach(event.agent?.split(/[ /]/, 1)[0] || (event.client ?? '')),
    isProbe: /^\/(healthz|livez|readyz)\b/.test(event.uri ?? ''),
    storageWait: weigh(blame.storageWait, event),
    webhooks: blame.webhooks.map(({ name, ms }) => ({ name: detach(name), ms })),
  };
}

/** Reviews are answered from memory or by a webhook, and metrics by another server. */
const NOT_STORED = /^\/apis\/(authentication\.k8s\.io|authorization\.k8s\.io|[\w.]*metrics\.k8s\.io)\//;

function weigh(wait: StorageWait, { verb, uri, trace, isRequest, isTrace }: LogEvent): StorageWait {
  if (!isRequest && !isTrace) return 'possible';
  if (NOT_STORED.test(uri ?? '')) return 'no';
  // A large list is slow however well etcd is doing.
  const isList = verb === 'list' || verb === 'deletecollection' || /^(List|GetToList)/.test(trace?.operation ?? '');
  return wait === 'shown' && isList ? 'possible' : wait;
}

/** The watch cache waits for etcd before it serves a consistent list. */
const MAY_HIDE_STORAGE: readonly Category[] = ['storage', 'write', 'cache', 'unattributed'];

function blameTrace(trace: Trace): Blame {
  const { items, totals } = timeByCategory(trace);
  const spentOn = (categories: readonly Category[]): number =>
    categories.reduce((sum, category) => sum + (totals.get(category) ?? 0), 0);
  const isAboutStorage = /^(Get|List|Create|Update|Patch|Delete|cacher)\b|etcd|^$/.test(trace.operation);
  const isPossible = isAboutStorage && spentOn(MAY_HIDE_STORAGE) >= trace.totalMs / 2;
  return {
    storageWait: spentOn(['storage']) >= NOTABLE_MS ? 'shown' : isPossible ? 'possible' : 'no',
    webhooks: items.flatMap((item) => {
      const ms = item.end - item.start;
      const name = item.isSpan && ms >= NOTABLE_MS ? webhookOf(item) : undefined;
      return name ? { name, ms } : [];
    }),
  };
}

function blameAudit(event: LogEvent): Blame {
  const spentOn = (part: string): number =>
    parseDuration(event.fields.get(`apiserver.latency.k8s.io/${part}`) ?? '') || 0;
  const [mutatingMs, validatingMs] = [spentOn('mutating-webhook'), spentOn('validating-webhook')];
  const webhooks: WebhookCall[] = [];
  if (mutatingMs >= NOTABLE_MS) webhooks.push({ name: onlyMutatingWebhook(event), ms: mutatingMs });
  if (validatingMs >= NOTABLE_MS) webhooks.push({ name: '', ms: validatingMs });
  const elsewhereMs = [
    'response-write',
    'serialize-response-object',
    'apf-queue-wait',
    'authentication',
    'authorization',
  ]
    .map(spentOn)
    .reduce((sum, ms) => sum + ms, mutatingMs + validatingMs);
  return { storageWait: spentOn('etcd') >= NOTABLE_MS ? 'shown' : waitWithout(elsewhereMs, event), webhooks };
}

/** An audit event times all mutating webhooks together, so it names the slow one only if no other was called. */
function onlyMutatingWebhook({ fields }: LogEvent): string {
  const names = new Set<string>();
  for (const [key, value] of fields) {
    if (key.startsWith('mutation.webhook.admission.k8s.io/')) names.add(/"webhook":"([^"]*)"/.exec(value)?.[1] ?? '');
  }
  return names.size === 1 ? [...names][0]! : '';
}

/** The `fl_` keys time the filters before the handler: authentication, authorization and the queue. */
function blameAccess(event: LogEvent): Blame {
  let elsewhereMs = 0;
  for (const [key, value] of event.fields) if (key.startsWith('fl_')) elsewhereMs += parseDuration(value) || 0;
  return { storageWait: waitWithout(elsewhereMs, event), webhooks: [] };
}

function waitWithout(elsewhereMs: number, { durationMs, verb, resource, status }: LogEvent): StorageWait {
  if (elsewhereMs >= durationMs! / 2) return 'no';
  // Reading one object involves nothing but storage.
  return verb === 'get' && resource !== '' && status === 504 ? 'shown' : 'possible';
}
