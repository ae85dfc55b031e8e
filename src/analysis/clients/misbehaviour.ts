import type { EventDetails, LogEvent } from '../../model/event';
import type { Rows } from '../../model/rows';
import type { TimeSpan } from '../../model/time';
import { truncate } from '../../text/width';
import { unionOf } from '../row-lists';
import { spanOf } from '../spans';

export type MisbehaviourKind =
  | 'write-loop'
  | 'controller-fight'
  | 'conflict-storm'
  | 'invalid-writes'
  | 'list-flood'
  | 'watch-storm'
  | 'object-leak'
  | 'mass-delete'
  | 'admission-refused'
  | 'deprecated-api';

/** What a client did, over one stretch of time. */
export interface Misbehaviour extends TimeSpan {
  readonly kind: MisbehaviourKind;
  /** User names, or where the log has none, the names of programs. */
  readonly clients: readonly string[];
  /** By its user agent. */
  readonly program: string;
  /** Commonest first. Only a mass deletion has several. */
  readonly resources: readonly string[];
  readonly namespaces: readonly string[];
  /** Of the objects that it is about, if it is about particular ones. */
  readonly names: readonly string[];
  readonly subresource?: string;
  /** One for each request, rising. */
  readonly rows: Rows;
  /** How many requests the log has from anyone in the same time. */
  readonly allRequests: number;
  /** The server's reason for refusing them. */
  readonly message?: string;
  /** For a refusal by admission: `Pod Security`, a policy or a webhook. */
  readonly refusedBy?: string;
  /** For a refusal by admission: the names by which a controller's own log speaks of it. */
  readonly aliases: readonly string[];
  /** For a deprecated API: its group and version, and the release that removes it. */
  readonly api?: { readonly version: string; readonly removedIn: string };
  /** The controllers' deletes after a mass deletion, or the server's errors about a storm's watches. */
  readonly aftermath?: Rows;
}

/** What a detector knows. The rest is read from its first request. */
export type Sighting = Pick<Misbehaviour, 'kind' | 'rows'> & Partial<Misbehaviour>;

/** The same for the recurrences of one fault, and for its several objects: a faulty controller loops on them all. */
export function keyOf({ kind, clients, resources, subresource, api, refusedBy }: Misbehaviour): string {
  if (api) return `${kind} ${api.version} ${resources[0]}`;
  return [kind, clients.toSorted(), kind !== 'mass-delete' && resources[0], subresource, refusedBy]
    .filter(Boolean)
    .join(' ');
}

/** Several that have one key, as one. */
export function joined(all: readonly Misbehaviour[]): Misbehaviour {
  const distinct = (key: 'clients' | 'resources' | 'namespaces' | 'names' | 'aliases'): string[] => [
    ...new Set(all.flatMap((it) => it[key])),
  ];
  return {
    ...all[0]!,
    ...spanOf(all),
    clients: distinct('clients'),
    resources: distinct('resources'),
    namespaces: distinct('namespaces'),
    names: distinct('names'),
    aliases: distinct('aliases'),
    rows: unionOf(all),
    allRequests: all.reduce((sum, it) => sum + it.allRequests, 0),
  };
}

export function clientOf({ user, agent, ip }: EventDetails): string {
  return user || agent?.split(/[ /]/, 1)[0] || ip || 'An unnamed client';
}

const LONGEST_MESSAGE = 300;

/** The server's reason, unless it is about a Secret, whose values it can quote. */
export function refusalOf({ resource, fields }: LogEvent): string | undefined {
  const message = resource === 'secrets' ? undefined : fields.get('responseStatus.message');
  return message ? truncate(message, LONGEST_MESSAGE, '...') : undefined;
}
