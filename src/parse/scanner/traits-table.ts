import { intern } from '../../model/byte-string';
import type { Traits } from '../../model/event';
import type { TraitsId } from '../../store/block';

/** Gives each distinct combination of traits a small number. This runs once for every event loaded. */
export class TraitsTable {
  /** Indexed by id. */
  readonly all: Traits[] = [];
  private readonly stringIds = new Map<string, number>();
  private readonly strings: string[] = [];
  private readonly idsByHash = new Map<number, TraitsId>();
  private lastInput = '';
  private lastInputId = this.stringId('');

  idOf(traits: Traits): TraitsId {
    for (let hash = this.hash(traits); ; hash = (hash + 1) & SMALL_INTEGER) {
      const id = this.idsByHash.get(hash);
      if (id === undefined) return this.add(traits, hash);
      if (areEqual(this.all[id]!, traits)) return id;
    }
  }

  private hash(traits: Traits): number {
    if (traits.input !== this.lastInput) {
      this.lastInputId = this.stringId(traits.input);
      this.lastInput = this.strings[this.lastInputId]!;
    }
    let hash = mix(this.stringId(traits.source), traits.line);
    hash = mix(hash, this.lastInputId);
    hash = mix(hash, traits.status * 8 + traits.severity.length);
    if (traits.resource !== '') hash = mix(hash, this.stringId(traits.resource));
    if (traits.verb !== '') hash = mix(hash, this.stringId(traits.verb));
    return hash & SMALL_INTEGER;
  }

  private add(traits: Traits, hash: number): TraitsId {
    const kept = (text: string): string => this.strings[this.stringId(text)]!;
    this.idsByHash.set(hash, this.all.length);
    this.all.push({
      severity: traits.severity,
      source: kept(traits.source),
      line: traits.line,
      resource: kept(traits.resource),
      verb: kept(traits.verb),
      status: traits.status,
      isTrace: traits.isTrace,
      isRequest: traits.isRequest,
      isLongRunning: traits.isLongRunning,
      input: kept(traits.input),
      format: traits.format,
    });
    return this.all.length - 1;
  }

  private stringId(text: string): number {
    let id = this.stringIds.get(text);
    if (id === undefined) {
      id = this.strings.push(intern(text)) - 1;
      this.stringIds.set(this.strings[id]!, id);
    }
    return id;
  }
}

/** Map keys in this range are not boxed. */
const SMALL_INTEGER = 0x3fffffff;

function mix(hash: number, value: number): number {
  const mixed = Math.imul(Math.imul(hash, 0x85ebca6b) ^ value, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function areEqual(a: Traits, b: Traits): boolean {
  return (
    a.line === b.line &&
    a.status === b.status &&
    a.severity === b.severity &&
    a.isTrace === b.isTrace &&
    a.isRequest === b.isRequest &&
    a.isLongRunning === b.isLongRunning &&
    a.source === b.source &&
    a.resource === b.resource &&
    a.verb === b.verb &&
    a.input === b.input &&
    a.format === b.format
  );
}
