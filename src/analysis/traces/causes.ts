import type { Fields } from '../../model/fields';

export type Category =
  | 'storage'
  | 'webhook'
  | 'admission'
  /** Admission and storage together, where the trace does not tell them apart. */
  | 'write'
  | 'cache'
  | 'encryption'
  | 'encoding'
  | 'client'
  | 'response'
  | 'other'
  | 'unattributed';

/** What a stretch of a trace was spent on. Step names mislead: a step is named for what comes next as often as not. */
export interface Cause {
  readonly category: Category;
  /** At most seven cells, so that a percentage fits beside it in a list. */
  readonly word: string;
  /** Completes "Time went to …". */
  readonly subject: string;
  /** Follows the figures. */
  readonly remark: string;
}

function cause(category: Category, word: string, subject: string, remark = ''): Cause {
  return { category, word, subject, remark };
}

export const UNATTRIBUTED = cause('unattributed', '', 'nothing that the trace names');
export const TRANSACTION = cause('storage', 'etcd', 'etcd');
const ETCD_READ = cause('storage', 'etcd', 'etcd', ' reading the current object');
const ETCD_RETRY = cause('storage', 'etcd', 'etcd', ' reading the object again after a conflict');
const ETCD_LIST = cause('storage', 'etcd', 'etcd', ' reading and decoding a list');
const ETCD_CALL = cause('storage', 'etcd', 'the etcd call', ', in no named step');
const READ = cause('storage', 'read', 'reading from storage', ', which is usually etcd');
const LIST = cause('storage', 'read', 'listing from storage', ', etcd or the watch cache');
const WRITE = cause('write', 'write', 'admission or storage', '; the trace does not say which');
const ADMISSION = cause('admission', 'admit', 'admission and validation', ', not to etcd');
const PATCH = cause('encoding', 'patch', 'computing the patch');
const CODEC = cause('encoding', 'encode', 'encoding or decoding the object');
const ENCRYPTION = cause('encryption', 'crypto', 'encryption at rest');
const UPLOAD = cause('client', 'upload', 'receiving the request body');
const CACHE_WAIT = cause('cache', 'cache', 'waiting for the watch cache');
const CACHE_WORK = cause('cache', 'cache', 'copying and filtering in the watch cache');
const RESPONSE = cause('response', 'reply', 'the response', '; it was large or its client slow');
const INFORMER_LIST = cause('other', 'list', 'waiting for the apiserver to send a list');
const PROXY = cause('other', 'proxy', 'dialling through the egress proxy');

const UPDATE_SPAN = /^GuaranteedUpdate etcd3/;

/** The first entry whose step, and whose span if it names one, matches. */
const STEPS: readonly (readonly [step: RegExp, cause: Cause, within?: RegExp])[] = [
  [/^(Txn call|Transaction committed)/, TRANSACTION],
  [/^initial value restored/, ETCD_READ],
  [/^Retry value restored/, ETCD_RETRY],
  [/^(About ?to ?Encode|Transaction prepared)/i, ADMISSION, UPDATE_SPAN],
  [/^(Encode|decode|Conversion done|About to start writing response)/i, CODEC],
  [/^Transform(To|From)Storage/, ENCRYPTION],
  [/^About to write a response/, READ, /^Get\b/],
  [/^About to apply patch/, READ],
  [/^Listing from storage done/, LIST],
  [/^(Object stored in database|Write to database call|Object deleted from database)/, WRITE],
  [/^About to check admission control/, PATCH, /^Patch\b/],
  [/^About to store object in database/, ADMISSION],
  [/^(limitedReadBody|About to convert to expected version)/, UPLOAD],
  [/^(Ready$|watchCache )/, CACHE_WAIT],
  [/^(Listed (\d+ )?items from cache|Resized result|Filtered (\d+ )?items)/, CACHE_WORK],
  [/^(Writing http response done|Transformed response object|Write call)/, RESPONSE],
  [/^Objects listed/, INFORMER_LIST],
];

const SPANS: readonly (readonly [span: RegExp, cause: Cause])[] = [
  [/^(List|GetToList)\b.* etcd3/, ETCD_LIST],
  [/ etcd3\b/, ETCD_CALL],
  // This one also wraps reads that go straight to etcd.
  [/^cacher\.Get$/, READ],
  [/^cacher\b/, CACHE_WAIT],
  [/^SerializeObject/, RESPONSE],
  [/^Transform(To|From)Storage/, ENCRYPTION],
  [/^Proxy via /, PROXY],
];

export interface Named {
  readonly text: string;
  readonly fields: Fields;
}

/** The name of the webhook that a span calls, or its kind if it has none. Undefined for any other span. */
export function webhookOf({ text, fields }: Named): string | undefined {
  const kind = /^Call (.+) webhook$/.exec(text)?.[1];
  return kind && (fields.get('webhook') ?? `(${kind})`);
}

/** For the part of a span, or of a whole trace, that none of its steps covers. */
export function causeOfSpan(span: Named, isRoot: boolean): Cause {
  const webhook = webhookOf(span);
  if (webhook) return cause('webhook', 'webhook', `webhook ${webhook}`);
  // An update runs admission inside this span. As a record of its own it cannot show a webhook that failed there.
  if (isRoot && UPDATE_SPAN.test(span.text)) return WRITE;
  return SPANS.find(([name]) => name.test(span.text))?.[1] ?? (isRoot ? UNATTRIBUTED : unknownCause(span.text));
}

export function causeOfStep(text: string, span: Named): Cause {
  if (webhookOf(span)) return causeOfSpan(span, false);
  const known = STEPS.find(([step, , within]) => step.test(text) && (within?.test(span.text) ?? true));
  return known?.[1] ?? unknownCause(text);
}

function unknownCause(text: string): Cause {
  return cause('other', 'step', `"${text}"`);
}
