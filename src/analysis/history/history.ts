// Who did what to one object: its requests, each once, with what each changed.

import { UserError } from '../../model/errors';
import type { LogEvent, Traits } from '../../model/event';
import type { Row } from '../../model/rows';
import type { Task } from '../../model/task';
import { fieldTerm } from '../../query/edit';
import { rowsWith } from '../../query/grouping';
import { rowsHolding } from '../../query/holding';
import { quote } from '../../query/syntax/query';
import { ALIASES, nameTest } from '../../query/syntax/values';
import type { EventStore } from '../../store/event-store';
import { toOneLine } from '../../text/escape';
import { isAudit } from '../patterns/template';
import { findRepeats, recordKindOf } from '../requests/request-records';
import { asBody, withoutSecrets, type Body } from './changes';
import { ObjectState, type Outcome } from './object-state';

export interface ObjectName {
  /** As typed: a plural, a singular or a short name, perhaps with its group. */
  readonly resource: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface Step
  extends Outcome, Pick<LogEvent, 'row' | 'time' | 'verb' | 'status' | 'subresource' | 'user' | 'agent' | 'auditId'> {
  /** Whom `user` acted as. Behind an access proxy, this is the person. */
  readonly impersonatedUser?: string;
  readonly isRead: boolean;
  /** Selects the request's records. */
  readonly query: string;
}

export function parseObjectName(text: string): ObjectName {
  const [, resource, namespace, name] = /^([^/]+)\/(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  if (resource && name) return { resource, namespace, name };
  throw new UserError(`"${toOneLine(text)}" is not an object. Use deployments/shop/web or nodes/node-1.`);
}

const READS = ['get', 'list', 'watch'];

/** Oldest first. It always reads the whole log, because a write can be understood only beside the one before it. */
export function* historyOf(store: EventStore, object: ObjectName): Task<Step[]> {
  const rows = yield* oneRecordEach(store, yield* recordsOf(store, object));
  const steps: Step[] = [];
  // Two API groups can each have an object of this resource and name.
  const states = new Map<string, ObjectState>();
  let exists = false;
  for (const row of yield* inOrderOfEffect(store, rows)) {
    const event = store.event(row);
    if (event.verb === 'deletecollection' && !exists) continue;
    const group = groupOf(event);
    if (!states.has(group)) states.set(group, new ObjectState());
    steps.push(stepOf(event, outcomeOf(event, states.get(group)!)));
    if (succeeded(event)) exists = !event.verb.startsWith('delete');
    yield;
  }
  return steps.sort((a, b) => a.row - b.row);
}

/** The namespaces in which the log has requests for an object of this resource and name. */
export function* namespacesOf(store: EventStore, object: ObjectName): Task<string[]> {
  const rows = yield* recordsOf(store, object, true);
  return [...new Set(rows.map((row) => store.details(row).namespace ?? ''))].filter(Boolean).sort();
}

function* recordsOf(store: EventStore, object: ObjectName, inAnyNamespace = false): Task<Row[]> {
  const isResource = nameTest({ text: object.resource, isQuoted: false }, ALIASES.resource(object.resource));
  const group = /\.(.+)/.exec(object.resource)?.[1];
  const requests = yield* rowsWith(store, store.rows, (it) => isRecord(it) && isResource(it.resource));
  const plainPart = object.name.match(/[\w.-]+/g)?.sort((a, b) => b.length - a.length)[0];
  const named = plainPart ? yield* rowsHolding(store, requests, plainPart) : requests;
  const sweeps = inAnyNamespace ? [] : yield* rowsWith(store, requests, ({ verb }) => verb === 'deletecollection');
  const found: Row[] = [];
  // A shell that is still open, or a write that the server died in, has only early stages.
  const unfinished = new Map<string | undefined, Row>();
  for (const [at, row] of [...new Set([...named, ...sweeps])].entries()) {
    const event = store.event(row);
    const namespace = event.resource === 'namespaces' ? undefined : event.namespace;
    const isThere = (inAnyNamespace || namespace === object.namespace) && (!group || groupOf(event) === group);
    if (isThere && isAbout(event, object.name)) {
      if (event.isRequest) {
        found.push(row);
        unfinished.delete(event.auditId);
      } else unfinished.set(event.auditId, row);
    }
    if (at % 32 === 0) yield;
  }
  return [...found, ...unfinished.values()].sort((a, b) => a - b);
}

/** Only its response can tell whether a sweep took the object. */
function isRecord(traits: Traits): boolean {
  return traits.isRequest || (isAudit(traits) && traits.verb !== 'deletecollection');
}

function isAbout(event: LogEvent, name: string): boolean {
  const nameIn = (body: unknown): unknown => asBody(asBody(body)?.metadata)?.name;
  if (event.verb === 'deletecollection') {
    const { items } = asBody(bodyOf(event, 'responseObject')) ?? {};
    if (Array.isArray(items)) return items.some((item) => nameIn(item) === name);
    return succeeded(event) && !/[?&](?:label|field)Selector=/.test(event.uri ?? '');
  }
  return event.name === name;
}

/** An audit event has the user and the bodies, so it stands for the request wherever there is one. */
function* oneRecordEach(store: EventStore, rows: Row[]): Task<Row[]> {
  const repeats = yield* findRepeats(store, Uint32Array.from(rows));
  const chosen = new Map<Row, Row>();
  for (const row of rows) {
    const best = repeats.get(row) ?? row;
    chosen.set(best, recordKindOf(store.traits(row)) === 'audit' ? row : (chosen.get(best) ?? best));
  }
  return [...chosen.values()].sort((a, b) => a - b);
}

/** A controller can react to a write, and be logged, before that write is. Their resource versions tell the true order. */
function* inOrderOfEffect(store: EventStore, rows: readonly Row[]): Task<Row[]> {
  const versions = new Map<Row, number>();
  for (const row of rows) {
    const event = store.event(row);
    const version = Number(asBody(asBody(bodyOf(event, 'responseObject'))?.metadata)?.resourceVersion);
    if (version > 0) versions.set(row, version + (READS.includes(event.verb) ? 0.5 : 0));
    yield;
  }
  const byVersion = [...versions.keys()].sort((a, b) => versions.get(a)! - versions.get(b)!).values();
  return rows.map((row) => (versions.has(row) ? byVersion.next().value! : row));
}

function outcomeOf(event: LogEvent, state: ObjectState): Outcome {
  const isSecret = event.resource === 'secrets';
  // The message of a refusal can quote what was sent.
  const why = (!isSecret && event.fields.get('responseStatus.message')) || event.fields.get('responseStatus.reason');
  if ((event.status >= 500 || !event.isRequest) && !READS.includes(event.verb)) state.doubt();
  if (!event.isRequest) return { note: 'The log lacks the end of this request.' };
  if (event.status >= 400) return { changed: event.status < 500 ? [] : undefined, note: why };
  if (isDryRun(event)) return { changed: [], note: 'A dry run, which changes nothing.' };
  const response: Body | undefined = asBody(bodyOf(event, 'responseObject'));
  const { changed, note } = state.apply(event, bodyOf(event, 'requestObject'), response);
  return { changed: isSecret ? changed?.map(withoutSecrets) : changed, note: note ?? whatHoldsUp(event, response) };
}

/** A delete succeeds even though a finalizer keeps the object. */
function whatHoldsUp({ verb }: LogEvent, response: Body | undefined): string | undefined {
  const finalizers = verb === 'delete' && asBody(response?.metadata)?.finalizers;
  if (!Array.isArray(finalizers) || finalizers.length === 0) return undefined;
  return `The object stays until these finalizers are removed: ${finalizers.join(', ')}.`;
}

function stepOf(
  { row, time, verb, status, subresource, user, agent, auditId, isLongRunning, uri, fields }: LogEvent,
  outcome: Outcome,
): Step {
  // A shell in a pod is opened with a get, but it is no mere read.
  const isRead = READS.includes(verb) && !(isLongRunning && subresource && subresource !== 'log');
  const query = auditId ? fieldTerm('audit', auditId) : `${fieldTerm('verb', verb)} ${quote(uri ?? '')}`;
  const impersonatedUser = fields.get('impersonatedUser.username');
  return { row, time, verb, status, subresource, user, impersonatedUser, agent, auditId, isRead, query, ...outcome };
}

function succeeded(event: LogEvent): boolean {
  return event.isRequest && event.status < 400 && !isDryRun(event);
}

function isDryRun(event: LogEvent): boolean {
  if (/[?&]dryRun=/.test(event.uri ?? '')) return true;
  if (!event.verb.startsWith('delete') && event.subresource !== 'eviction') return false;
  const request = asBody(bodyOf(event, 'requestObject'));
  return (asBody(request?.deleteOptions) ?? request)?.dryRun !== undefined;
}

function groupOf({ uri = '' }: LogEvent): string {
  return /^\/apis\/([^/]+)/.exec(uri)?.[1] ?? '';
}

function bodyOf({ fields }: LogEvent, key: string): unknown {
  try {
    return JSON.parse(fields.get(key) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}
