// The one table of an event's fields. The event types, the traits table, queries, completion, counting, columns, panes,
// CSV, JSONL, the event page and the table in docs/queries.md all follow from it.

import type { Severity } from './severity';

/** An event's structured keys. A Map, because the log's author chooses the keys, and `__proto__` is one. */
export type Fields = ReadonlyMap<string, string>;

export const NO_FIELDS: Fields = new Map();

interface Definition {
  /**
   * Where the value comes from.
   * - `trait`: the parser sets it while loading. Only for what has few distinct values.
   * - `detail`: optional text that a format's `decode` reads when someone asks for it.
   * - `event`: a part of every event, typed in event.ts.
   * - `analysis`: worked out over the loaded log, and given to queries by the workspace.
   */
  readonly storage: 'trait' | 'detail' | 'event' | 'analysis';
  /** A trait's value when the log does not give one. Its type is the trait's type. */
  readonly initial?: string | number | boolean;
  /** How values are compared and shown; text unless it says otherwise. */
  readonly type?: 'severity' | 'status' | 'duration' | 'time' | 'keys';
  /** The name that users type. A field with one can be filtered, completed, counted by, and shown as a column or a pane. */
  readonly name?: string;
  readonly shortForms?: readonly string[];
  readonly example?: string;
  /** Markdown, for the manual. */
  readonly description?: string;
  /** Has a pane from the start. */
  readonly hasPane?: boolean;
  readonly isExported?: boolean;
}

/** Keyed by the event's property, which is also the CSV column and the JSONL key. Scripts count columns: add at the end. */
const TABLE = {
  time: { storage: 'event', type: 'time', isExported: true },
  severity: {
    storage: 'trait',
    initial: 'info' as Severity,
    type: 'severity',
    name: 'severity',
    shortForms: ['sev', 'level'],
    example: 'severity>=warning',
    description: '`info`, `warning`, `error`, `fatal`; also `I`, `W`, `E`, `F`, `warn`, `err`',
    hasPane: true,
    isExported: true,
  },
  source: {
    storage: 'trait',
    initial: '',
    name: 'source',
    shortForms: ['src'],
    example: 'source:dispatcher.go',
    description: '`.go` is optional; `controller.go:624` adds the line',
    hasPane: true,
    isExported: true,
  },
  line: { storage: 'trait', initial: 0, isExported: true },
  message: { storage: 'event', isExported: true },
  /** A lower-case plural without group or subresource. */
  resource: {
    storage: 'trait',
    initial: '',
    name: 'resource',
    shortForms: ['res'],
    example: 'resource:leases',
    description: "Also `lease`, `leases.coordination.k8s.io`, kubectl's short names (`cm`) and `pods/eviction`",
    hasPane: true,
    isExported: true,
  },
  namespace: {
    storage: 'detail',
    name: 'namespace',
    shortForms: ['ns'],
    example: 'namespace:kube-system',
    description: "Of the event's object",
    isExported: true,
  },
  name: {
    storage: 'detail',
    name: 'name',
    example: 'name:coredns-*',
    description: "Of the event's object",
    isExported: true,
  },
  verb: {
    storage: 'trait',
    initial: '',
    name: 'verb',
    example: 'verb:update',
    description: "Kubernetes' verb; `PUT` is `update`, `POST` is `create`, `APPLY` is `patch`",
    isExported: true,
  },
  status: {
    storage: 'trait',
    initial: 0,
    type: 'status',
    name: 'status',
    example: 'status:5xx',
    description: 'The HTTP status: `404`, `4xx`, `status>=400`',
    isExported: true,
  },
  durationMs: {
    storage: 'event',
    type: 'duration',
    name: 'duration',
    shortForms: ['dur'],
    example: 'duration>1s',
    description: 'How long a trace or a request took: `250ms`, `2m`, `1s..10s`',
    isExported: true,
  },
  agent: {
    storage: 'detail',
    name: 'agent',
    example: 'agent:kubelet',
    description: "The user agent's name, name and version, or all of it",
    isExported: true,
  },
  auditId: {
    storage: 'detail',
    name: 'audit',
    example: 'audit:2fc6f34c-*',
    description: "The request's audit id",
    isExported: true,
  },
  traceId: {
    storage: 'event',
    name: 'trace',
    example: 'trace:951831033',
    description: 'The number in `Trace[…]`',
    isExported: true,
  },
  fields: { storage: 'event', type: 'keys', isExported: true },
  input: {
    storage: 'trait',
    initial: '',
    name: 'input',
    example: 'input:etcd.log',
    description: 'The file or stream, or a part of its name',
    hasPane: true,
    isExported: true,
  },
  inputLine: { storage: 'event', isExported: true },
  user: {
    storage: 'detail',
    name: 'user',
    example: 'user:system:node:*',
    description: 'Who signed in. For `kubectl --as`, use `impersonatedUser.username==NAME`',
    isExported: true,
  },
  ip: {
    storage: 'detail',
    name: 'ip',
    example: 'ip:10.0.0.*',
    description: "The caller's address, without the port",
    isExported: true,
  },
  webhook: {
    storage: 'detail',
    name: 'webhook',
    example: 'webhook:*.kyverno.svc',
    description: 'The webhook that was called',
    isExported: true,
  },
  component: {
    storage: 'analysis',
    name: 'component',
    example: 'component:etcd',
    description: 'The program that wrote the event, or `audit`',
    isExported: true,
  },
  pattern: {
    storage: 'analysis',
    name: 'pattern',
    example: 'pattern:iy18wuhw',
    description: 'An id from `kloupe patterns`',
  },
  subresource: { storage: 'detail' },
  /** The request's path, with its query string if the log has it. */
  uri: { storage: 'detail' },
  /** The client's address, as the log gives it. */
  client: { storage: 'detail' },
  isTrace: { storage: 'trait', initial: false },
  /** The record of one finished API request: an access line, a request's trace or a final audit stage. */
  isRequest: { storage: 'trait', initial: false },
  /** A watch or the like, whose duration is a lifetime and not a latency. */
  isLongRunning: { storage: 'trait', initial: false },
  /** Its time was printed without a zone, so it moves when the zone is found. */
  isLocalTime: { storage: 'trait', initial: false },
  /** Neither its text nor its envelope states a time, so it has that of the event before it. */
  isUndated: { storage: 'trait', initial: false },
  /** Its last line was too long for one event, and goes on in the next. */
  isCut: { storage: 'trait', initial: false },
  /** The name of the format that can decode the event's text. */
  format: { storage: 'trait', initial: '' },
} satisfies Record<string, Definition>;

type Table = typeof TABLE;

export type FieldKey = keyof Table;

export type KeyStoredAs<Storage> = { [Key in FieldKey]: Table[Key]['storage'] extends Storage ? Key : never }[FieldKey];

export type PaneKey = { [Key in FieldKey]: Table[Key] extends { hasPane: boolean } ? Key : never }[FieldKey];

/** `false` in the table stands for any boolean. */
export type TraitValue<Key extends KeyStoredAs<'trait'>> = Table[Key]['initial'] extends boolean
  ? boolean
  : Table[Key]['initial'];

export type Field = Definition & { readonly key: FieldKey };

export type NamedField = Field & Required<Pick<Definition, 'name' | 'example' | 'description'>>;

export const FIELDS: readonly Field[] = Object.entries(TABLE).map(([key, it]) => ({ ...it, key: key as FieldKey }));

export const NAMED_FIELDS = FIELDS.filter((field): field is NamedField => field.name !== undefined);

export const EXPORTED_FIELDS = FIELDS.filter(({ isExported }) => isExported);

/** By its name or a short form, in any letter case. */
export function fieldNamed(typed: string): NamedField | undefined {
  const name = typed.toLowerCase();
  return NAMED_FIELDS.find((field) => field.name === name || field.shortForms?.includes(name));
}
