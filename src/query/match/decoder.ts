// Decoding an event takes some microseconds, and a large log has a million records of requests. But a field of such a
// record follows from its traits and a few short excerpts, so records whose excerpts hash alike are decoded only once.

import type { EventDetails, Traits } from '../../model/event';
import type { FieldKey } from '../../model/fields';
import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { Block } from '../../store/block';
import type { EventStore } from '../../store/event-store';
import { PairTable } from '../grouping';
import { ExcerptHasher, NO_HASH, type Excerpt } from './excerpts';

const DECODED_PER_PAUSE = 64;
const MAX_REMEMBERED = 200_000;

/** Undefined where the field has no such shortcut. */
function excerptsOf(field: FieldKey, { format, isRequest, isTrace, verb }: Traits): Excerpt[] | undefined {
  const isAudit = format === 'audit';
  if (!isAudit && (!isRequest || isTrace || (format !== 'klog' && format !== 'klog-json'))) return undefined;
  const key = (name: string): string => (format === 'klog' ? ` ${name}="` : `"${name}":"`);
  const path = `${key(isAudit ? 'requestURI' : 'URI')}/`;
  switch (field) {
    case 'agent':
      return [{ start: key('userAgent'), isRequired: true }];
    case 'ip':
      return [{ start: isAudit ? '"sourceIPs":["' : key('srcIP'), isRequired: true }];
    case 'user':
      return isAudit ? [{ start: '"user":{"username":"', isRequired: true }] : [{ start: key('user') }];
    case 'namespace':
      return [
        { start: `${path}api`, stop: '/', isRequired: true },
        { start: '/namespaces/', stop: '/' },
        ...(isAudit ? [{ start: key('namespace') }] : []),
      ];
    case 'name':
      // The name of a created object is not in the path.
      if (isAudit && verb === 'create') return undefined;
      return [
        { start: path, stop: '?', isRequired: true },
        { start: 'fieldSelector=', stop: '&' },
        ...(isAudit ? [{ start: key('name') }] : []),
      ];
    default:
      return undefined;
  }
}

/** The keys of an access line from before Kubernetes 1.18, whose text does not name them. */
const UNNAMED_KEYS = /^(?:verb|uri|latency|resp|useragent|srcip)$/;

/** Text that an event holds if it has this structured key, which is in lower case. `user.username` is nested, and a
 * position in a list stands nowhere in the text. */
export function textOfKey(key: string): string | undefined {
  return UNNAMED_KEYS.test(key) ? undefined : /[a-z\d_-]+$/.exec(key.replace(/(?:\.\d+)+$/, ''))?.[0];
}

/** Works out a number for each event from its decoded form. */
export class Decoder {
  private readonly hasher: ExcerptHasher | undefined;
  private seen = new PairTable();
  private results: number[] = [];

  /** `field` is the only one that `read` looks at, if there is such a field. */
  constructor(
    private readonly store: EventStore,
    private readonly read: (details: EventDetails) => number,
    field?: FieldKey,
  ) {
    this.hasher = field && new ExcerptHasher(store, (traits) => excerptsOf(field, traits));
  }

  /** `numbers` is by index in the block. */
  *fill(numbers: Float64Array, block: Block, rows: Rows): Task<void> {
    const hashes = this.hasher?.hashes(block, rows) ?? new Float64Array(rows.length).fill(NO_HASH);
    if (this.seen.size > MAX_REMEMBERED) [this.seen, this.results] = [new PairTable(), []];
    const { seen, results } = this;
    for (let at = 0, decoded = 0; at < rows.length; at++) {
      const index = rows[at]! - block.firstRow;
      const kind = hashes[at] === NO_HASH ? 0 : seen.numberOf(block.traitsIds[index]!, hashes[at]!);
      const isNew = kind === 0 || results[kind] === undefined;
      if (isNew) results[kind] = this.read(this.store.details(rows[at]!));
      numbers[index] = results[kind]!;
      if (isNew && ++decoded % DECODED_PER_PAUSE === 0) yield;
    }
  }
}
