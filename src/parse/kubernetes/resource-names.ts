/** The object or collection that an event is about. */
export interface Subject {
  readonly resource: string;
  readonly namespace?: string;
  readonly name?: string;
}

const RESOURCE_NAME = /^[a-z][a-z\d-]{0,62}$/;
/** Go types that can stand for any resource. */
const GENERIC_KINDS = new Set(['Unstructured', 'PartialObjectMetadata']);

/** Keeps text that cannot be a resource, which a caller may put in a URL, out of the counts. */
export function asResource(name: string): string {
  return RESOURCE_NAME.test(name) ? name : '';
}

/** `Lease` gives `leases`, by the rules of Kubernetes' code generators. */
export function resourceOfKind(kind: string): string {
  if (GENERIC_KINDS.has(kind)) return '';
  const name = kind.toLowerCase();
  if (/[^isu]s$/.test(name)) return asResource(name);
  if (/(?:s|x|ch|sh)$/.test(name)) return asResource(`${name}es`);
  return asResource(/[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`);
}

/** Reads `leases.coordination.k8s.io`, `pods/status`, `/v1, Resource=pods`, `apps/v1, Kind=Deployment` and `*v1.Pod`. */
export function resourceOfName(text: string): string {
  const resource = /Resource[=:]"?([a-z][\w-]*)/.exec(text);
  if (resource) return asResource(resource[1]!);
  const kind = /(?:^\*\w+\.|Kind=|^)([A-Z]\w*)$/.exec(text);
  return kind ? resourceOfKind(kind[1]!) : asResource(/^[^./]*/.exec(text)![0]);
}
