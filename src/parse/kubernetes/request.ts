import { asResource, type Subject } from './resource-names';

/** What a request asked for. `resource` is empty for paths such as `/healthz`. */
export interface Request extends Subject {
  readonly verb: string;
  readonly subresource?: string;
  readonly isLongRunning: boolean;
}

/** HTTP methods, and the words that access lines put in their place. */
const VERBS = new Map([
  ['GET', 'get'],
  ['HEAD', 'get'],
  ['POST', 'create'],
  ['PUT', 'update'],
  ['PATCH', 'patch'],
  ['APPLY', 'patch'],
  ['DELETE', 'delete'],
  ['LIST', 'list'],
  ['WATCH', 'watch'],
  ['CONNECT', 'connect'],
]);
const STREAMS = new Set(['attach', 'exec', 'log', 'portforward', 'proxy']);
const WATCH_PARAMETER = /(?:^|&)watch(?:=([^&]*))?(?:&|$)/;
const NAME_SELECTOR = /(?:^|&)fieldSelector=(?:[^&]*?(?:,|%2C))??metadata\.name(?:=|%3D){1,2}([^&,%]+(?:%3A[^&,%]*)*)/i;
const MOST_PARTS = 10;

/** Applies the apiserver's own rules for telling verb, resource, namespace and name from a method and a URI. */
export function readRequest(method: string, uri: string): Request {
  const mark = uri.indexOf('?');
  const path = percentDecode(mark < 0 ? uri : uri.slice(0, mark));
  const parts = path.split('/', MOST_PARTS);
  while (parts.at(-1) === '') parts.pop();
  let at = parts[0] === '' ? 1 : 0;
  at += parts[at] === 'api' ? 2 : parts[at] === 'apis' ? 3 : MOST_PARTS;
  if (at >= parts.length) {
    return { verb: method.toLowerCase(), resource: '', isLongRunning: path.startsWith('/debug/pprof/') };
  }

  let verb = parts[at] === 'watch' || parts[at] === 'proxy' ? parts[at++]! : (VERBS.get(method) ?? '');
  let namespace: string | undefined;
  if (parts[at] === 'namespaces') {
    namespace = parts[at + 1];
    const next = parts[at + 2];
    if (next !== undefined && next !== 'status' && next !== 'finalize') at += 2;
  }
  let name = parts[at + 1];
  const subresource = verb === 'proxy' ? undefined : parts[at + 2];
  if (name === undefined) {
    const query = mark < 0 ? '' : uri.slice(mark + 1);
    if (verb === 'get' || verb === 'list') verb = asksToWatch(query) ? 'watch' : 'list';
    if (verb === 'delete') verb = 'deletecollection';
    if (verb === 'list' || verb === 'watch') name = selectedName(query);
  }
  const isLongRunning = verb === 'watch' || verb === 'proxy' || verb === 'connect' || STREAMS.has(subresource ?? '');
  return { verb, resource: asResource(parts[at] ?? ''), namespace, name, subresource, isLongRunning };
}

function asksToWatch(query: string): boolean {
  const parameter = WATCH_PARAMETER.exec(query);
  return parameter !== null && !/^(?:0|false)$/i.test(parameter[1] ?? '');
}

function selectedName(query: string): string | undefined {
  const name = NAME_SELECTOR.exec(query)?.[1];
  return name && percentDecode(name);
}

function percentDecode(text: string): string {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
