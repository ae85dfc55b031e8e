import type { LogEvent } from '../../model/event';
import { asBody, changesAskedBy, changesBetween, type Body, type FieldChange } from './changes';

export interface Outcome {
  /** Absent if the log cannot show it. */
  readonly changed?: readonly FieldChange[];
  /** Why `changed` is absent, or is less than certain. */
  readonly note?: string;
}

/** Subresources whose bodies are the whole object. Any other, such as a token, is of a kind of its own. */
const WHOLE = [undefined, 'status', 'ephemeralcontainers', 'resize', 'finalize', 'approval'];
const OTHER_KINDS = ['Status', 'Table', 'PartialObjectMetadata'];

const NO_EARLIER = 'The log has no earlier state of the object to compare with.';
const AS_ASKED = 'These are the values that the request set; the log lacks the earlier ones.';
const MAY_INCLUDE = 'Some of these changes may belong to an earlier write, whose body the log lacks.';

/** What the log has shown of one object so far. It must be given the requests in the order in which they took effect. */
export class ObjectState {
  private known: Body | undefined;
  /** A write since then has left no body. */
  private isStale = false;

  /** For a request that succeeded, with the bodies that the audit log has of it. */
  apply(event: LogEvent, request: unknown, response: Body | undefined): Outcome {
    const { verb, subresource, status } = event;
    const whole = (body: unknown): Body | undefined =>
      WHOLE.includes(subresource) && !OTHER_KINDS.includes(asBody(body)?.kind as string) ? asBody(body) : undefined;
    if (verb === 'get' && whole(response)) [this.known, this.isStale] = [response, false];
    if (verb.startsWith('delete')) [this.known, this.isStale] = [whole(response), false];
    // A token, an eviction or a shell is created without writing any field that the log could show.
    const isAction = verb === 'create' && subresource !== undefined;
    if (subresource === 'binding') return this.bind(asBody(request));
    if (isAction || !['create', 'update', 'patch'].includes(verb)) return { changed: [] };
    if (subresource === 'scale')
      return this.scale(
        verb === 'patch' ? request : undefined,
        response ?? (verb === 'update' ? asBody(request) : undefined),
      );

    const after = whole(response) ?? (verb === 'patch' ? undefined : whole(request));
    const isNew = verb === 'create' || status === 201;
    const before = isNew ? {} : this.known;
    const isSure = isNew || (!this.isStale && !skipsGeneration(before, after));
    this.known = after ?? before;
    // A status that goes unrecorded says nothing about the rest.
    this.isStale = !after && (this.isStale || subresource !== 'status');
    if (verb === 'patch' && request && !(before && after && isSure))
      return { changed: changesAskedBy(request), note: AS_ASKED };
    if (!after) return {};
    if (!before) return { note: NO_EARLIER };
    const all = changesBetween(before, after);
    const own = all.filter(({ path }) => mayWrite(event, path));
    // An update of the status that went unrecorded may have changed annotations too. A patch says which were its own.
    const isDoubtful = (change: FieldChange): boolean =>
      !isNew && all.length > own.length && change.path.startsWith('metadata.');
    const asked = verb === 'patch' && request ? changesAskedBy(request) : undefined;
    const changed = own.filter((change) => !asked || !isDoubtful(change) || couldFollow(change, asked));
    if (changed.length === 0) return { changed, note: 'It changed nothing.' };
    return { changed, note: isSure && (asked || !changed.some(isDoubtful)) ? undefined : MAY_INCLUDE };
  }

  /** For a write that timed out or failed in the server, and so may have taken effect. */
  doubt(): void {
    this.isStale = true;
  }

  private scale(patch: unknown, scale: Body | undefined): Outcome {
    // A Scale leaves out a count of zero.
    const to = scale && (asBody(scale.spec)?.replicas ?? 0);
    if (to !== undefined) return this.setSpec('replicas', to);
    this.isStale = true;
    return patch ? { changed: changesAskedBy(patch), note: AS_ASKED } : {};
  }

  private bind(binding: Body | undefined): Outcome {
    const node = asBody(binding?.target)?.name;
    this.isStale ||= node === undefined;
    return node === undefined ? {} : this.setSpec('nodeName', node);
  }

  private setSpec(key: string, to: unknown): Outcome {
    const spec = asBody(this.known?.spec);
    const from = this.isStale ? undefined : spec?.[key];
    const metadata = { ...asBody(this.known?.metadata), generation: undefined };
    // A custom resource may keep its count of replicas under any name.
    if (key === 'replicas' && from === undefined) this.isStale = true;
    else if (spec) this.known = { ...this.known, metadata, spec: { ...spec, [key]: to } };
    return { changed: from === to ? [] : [{ path: `spec.${key}`, from, to }] };
  }
}

/** An apply removes a field by leaving it out, and a patch may name a list's item by its position. */
function couldFollow({ path, to }: FieldChange, asked: readonly FieldChange[]): boolean {
  return to === null || asked.some((it) => path.startsWith(it.path.split('[', 1)[0]!));
}

/** The server counts the changes to a spec, so a jump shows that the log lacks one. */
function skipsGeneration(before: Body | undefined, after: Body | undefined): boolean {
  const generationOf = (body: Body | undefined): number => Number(asBody(body?.metadata)?.generation);
  return generationOf(after) - generationOf(before) > 1;
}

/** Audit policies often leave out updates of the status, whose changes must not be put down to the next writer. */
function mayWrite({ subresource, uri = '' }: LogEvent, path: string): boolean {
  if (subresource === 'status') return !path.startsWith('spec.');
  // Only a custom resource can lack the status subresource.
  const isCustom = /^\/apis\/[^/]*\./.test(uri) && !/^\/apis\/[^/]*\.k8s\.io\//.test(uri);
  return isCustom || !/^status\b/.test(path);
}
