import type { Fields } from '../../model/fields';
import { readRequest, asResource, resourceOfKind, resourceOfName, type Subject } from './request';

type Reader = (value: string) => Subject | undefined;

const named: Reader = (value) => ({ resource: resourceOfName(value) });
const typed: Reader = (value) => (/^\*|(?:Kind|Resource)=/.test(value) ? named(value) : undefined);
const keyed: Reader = (value) => (value.startsWith('/') ? subjectOfKey(value) : undefined);
const located: Reader = (value) => {
  const { resource, namespace, name } = readRequest('', value.replace(/^https?:\/\/[^/]*/, ''));
  return { resource, namespace, name };
};

/** `ns/name` or `name` in text; an object with those two keys in JSON. */
const reference =
  (resource: string): Reader =>
  (value) => {
    const parts =
      /^(?:(?<namespace>[\w.-]+)\/)?(?<name>[\w.:-]+)$/.exec(value) ??
      /^\{"name":"(?<name>[^"]+)"(?:,"namespace":"(?<namespace>[^"]+)")?\}$/.exec(value);
    return parts ? { resource, namespace: parts.groups!.namespace, name: parts.groups!.name } : undefined;
  };

/** Keys named after a kind, whose value refers to one object. An event about a pod on a node is about the pod. */
const KINDS = (
  'pod deployment replicaSet statefulSet daemonSet job cronJob service endpoints endpointSlice ingress secret ' +
  'configMap serviceAccount lease persistentVolumeClaim persistentVolume podDisruptionBudget resourceQuota node'
).split(' ');

const REFERENCES = new Map([
  ...KINDS.flatMap((kind) => [kind, kind.toLowerCase()].map((key) => [key, resourceOfKind(kind)] as const)),
  ['PVC', 'persistentvolumeclaims'],
  ['pvc', 'persistentvolumeclaims'],
  ['HPA', 'horizontalpodautoscalers'],
]);
const RESOURCE_KEYS = ['resource', 'groupResource', 'gvr'];

/** The structured keys that tell what an event is about, by the form of their values. */
export const SUBJECT_KEYS = {
  uris: ['URI', 'uri', 'url', 'URL', 'path'],
  storageKeys: ['key'],
  references: [...REFERENCES.keys()],
  others: [...RESOURCE_KEYS, 'type'],
};

/** The most telling first. */
const KEY_READERS: readonly (readonly [key: string, read: Reader])[] = [
  ...SUBJECT_KEYS.uris.map((key) => [key, located] as const),
  ...RESOURCE_KEYS.map((key) => [key, named] as const),
  ['type', typed],
  ...SUBJECT_KEYS.storageKeys.map((key) => [key, keyed] as const),
  ...[...REFERENCES].map(([key, resource]) => [key, reference(resource)] as const),
];

/** As kubebuilder, prometheus-operator and Rancher name the path of a webhook after what it admits. */
const ADMITTED_IN_PATH =
  /\/(?:mutate|validate)-[a-z\d-]*-v\d+(?:(?:alpha|beta)\d+)?-([a-z\d]+)$|\/admission-([a-z]+s)\/|\/(?:mutation|validation)\/([a-z]+s)(?:\.|$)/;
const BUILT_IN = new Set(REFERENCES.values());

/** The apiserver does not log what a failed webhook was asked about, but the webhook's path often names it. */
const admitted: Reader = (path) => {
  const [, kind, ...plurals] = ADMITTED_IN_PATH.exec(path) ?? [];
  const isBuiltIn = (resource: string): boolean => BUILT_IN.has(resource) && resource !== 'services';
  const resource = kind
    ? resourceOfKind(kind)
    : (plurals.find(Boolean) ?? path.split(/[/_-]/).map(resourceOfKind).find(isBuiltIn));
  return resource ? { resource: asResource(resource) } : undefined;
};

/** Sentences of printf messages that name a resource in a fixed place. */
const PHRASE_READERS: readonly (readonly [phrase: RegExp, read: Reader])[] = [
  [/quota admission added evaluator for: (?:\{[\w.-]* )?([a-z][a-z\d.-]*)(?=[\s}]|$)/, named],
  [/(?:ailed to (?:list|watch)|[Ww]atch of|reflector|populated for|cacher \(?) ?(\*\w+\.[A-Z]\w*)/, named],
  [/ailed to (?:list|watch) ([\w./-]*, (?:Kind|Resource)=\w+)/, named],
  [/conversion webhook for ([\w./-]*, Kind=\w+)/, named],
  [
    /calling (?:admission )?webhook \S+ (?:failed to call webhook: )?Post \\*"?https:\/\/[^/\s]+(\/(?!apis?\/)[^\s"\\?]{1,300})/,
    admitted,
  ],
  [
    /(?:(?:Get|Put|Post|Patch|Delete|GET|PUT|POST|PATCH|DELETE)[ :]\\?"?(?:https?:\/\/[^/\s]{1,260})?)(\/apis?\/[^\s"\\]+)/,
    located,
  ],
];

/** Every phrase above has one of these, and one search costs less than several. */
const MAY_HAVE_PHRASE = /evaluator for|\*\w+\.[A-Z]|, Kind=|, Resource=|\/apis?\/|ebhook/;

/** Further on lie stack dumps and quoted objects, which are not what the message is about. */
const PHRASE_REACH = 1024;

const MAY_HAVE_KEY = new RegExp(` (?:${Object.values(SUBJECT_KEYS).flat().join('|')})=`);

/** A quick test that spares most structured messages the reading of their pairs. */
export function mayNameSubject(pairs: string): boolean {
  return MAY_HAVE_KEY.test(pairs);
}

export function subjectOfFields(fields: Fields): Subject | undefined {
  if (fields.size === 0) return undefined;
  for (const [key, read] of KEY_READERS) {
    const value = fields.get(key);
    const subject = value ? read(value) : undefined;
    if (subject?.resource) return subject;
  }
  return undefined;
}

export function subjectOfPhrase(message: string): Subject | undefined {
  const text = message.slice(0, PHRASE_REACH);
  if (!MAY_HAVE_PHRASE.test(text)) return undefined;
  for (const [phrase, read] of PHRASE_READERS) {
    const value = phrase.exec(text)?.[1];
    const subject = value ? read(value) : undefined;
    if (subject?.resource) return subject;
  }
  return undefined;
}

/** The root that etcd sees: the default, and OpenShift's two. The apiserver's own log leaves it out. */
const ROOT = /^\/?(?:(?:registry|kubernetes\.io|openshift\.io)\/)?/;

const RENAMED = new Map([
  ['minions', 'nodes'],
  ['controllers', 'replicationcontrollers'],
  ['ingress', 'ingresses'],
  ['podsecuritypolicy', 'podsecuritypolicies'],
]);
const NOT_OBJECTS = new Set(['masterleases', 'peerserverleases', 'ranges', 'health']);

const KEY_IN_REQUEST = /(?:\bkey:\\?"|range_begin:)(\/[^\s"\\;]+)/;

/** Finds the key in a request as etcd prints it: protobuf text, or the detail of one of its traces. */
export function subjectOfEtcdRequest(text: string): Subject | undefined {
  const key = KEY_IN_REQUEST.exec(text)?.[1];
  return key === undefined ? undefined : subjectOfKey(key);
}

/** Reads an etcd key. A lone part after the resource may be a name or a namespace, so it is reported as neither. */
export function subjectOfKey(key: string): Subject | undefined {
  const parts = key.replace(ROOT, '').split('/', 5);
  if (parts[0]!.includes('.')) parts.shift();
  let prefix = parts.shift() ?? '';
  if (prefix === 'services' && (parts[0] === 'specs' || parts[0] === 'endpoints')) {
    if (parts.shift() === 'endpoints') prefix = 'endpoints';
  }
  const resource = RENAMED.get(prefix) ?? asResource(prefix);
  if (resource === '' || NOT_OBJECTS.has(prefix)) return undefined;
  const [first, second] = parts;
  if (second !== undefined) return { resource, namespace: first, name: second || undefined };
  return resource === 'nodes' || resource === 'namespaces' ? { resource, name: first || undefined } : { resource };
}
