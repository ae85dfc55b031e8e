import { asResource, type Subject } from './resource-names';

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
