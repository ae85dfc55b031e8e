// Where each event happened: which process logged it, and on which host.

import { basename, dirname, resolve } from 'node:path';
import type { LogEvent } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { HOUR, MINUTE, type Micros, type TimeSpan } from '../../model/time';
import type { Writer } from '../../model/writer';
import { aggregate } from '../../query/aggregate';
import type { Key } from '../../query/grouping';
import type { EventStore } from '../../store/event-store';
import { collectionOf, statesOf } from '../cluster/states';
import { writersOf } from '../cluster/writers';
import { groupBy } from '../collections';
import { componentNamed, COMPONENTS } from '../knowledge';
import { componentOfName, isKubernetes, isPlatform, serverOf } from '../patterns/components';
import type { PatternIndex } from '../patterns/patterns';
import { traitsIdsOf } from '../row-lists';
import { spanOf } from '../spans';

/** One program on one host, over all its lifetimes. Its times are those of its whole log, or NaN if that states none. */
export interface Place extends TimeSpan {
  /** Its input, without a rotated file's number. */
  readonly name: string;
  /** Empty if nothing shows it, or if the input mixes programs. */
  component: string;
  /** What an etcd member calls itself. */
  member?: string;
  /** The name of the host, if the log gives it. */
  readonly host?: string;
  /** `namespace/name`, if it runs in a pod that the log names. */
  readonly pod?: string;
  readonly container?: string;
  /** Its pod's name without what the controller added, and its container's if that differs. Only in a bundle. */
  readonly workload?: string;
  /** What a bundle's state says of its container. */
  readonly status?: LogEvent;
  /** The same for two places whose logs came in one file, or as sections through a pipe. */
  readonly file: string;
  /** The same for two places only if they are known to share a host, named or not. */
  readonly machine: string;
  /** Beside the logs of Kubernetes itself, any other program's. Its errors say little about the cluster. */
  readonly isWorkload: boolean;
  /** The number of its events in a known format. */
  readonly records: number;
}

/** A collector fetches logs one by one, and takes up to this long over them. */
export const COLLECTING = 5 * MINUTE;

/** A workload that is not one of the add-ons that the knowledge names. */
export function isApplication({ isWorkload, component }: Place): boolean {
  return isWorkload && component === '';
}

/** The pod of a workload's log. One that is known only by a name such as `coredns.log` has a star for its namespace. */
export function podOf({ isWorkload, pod, name, host }: Place): string | undefined {
  return isWorkload ? (pod ?? `*/${name.replace(`${host}/`, '').split(/[/.]/, 1)[0]}`) : undefined;
}

/** What `podOf` can give for a pod's log, which may be named after the start of the pod's name. */
export function namesOfPod(pod: string): string[] {
  const words = pod.split('/')[1]?.split('-') ?? [];
  return [pod, ...words.map((_, at) => `*/${words.slice(0, at + 1).join('-')}`)];
}

/** Whether two places are known to be on different hosts. */
export function isElsewhere(a: Place, b: Place): boolean {
  return a.host !== undefined && b.host !== undefined && a.host !== b.host;
}

/** Whether a format is that of a log's records, and not of what lies between them. */
function isRecord(format: string): boolean {
  return !['plain', 'banner', 'manifest', 'state'].includes(format);
}

export class Places {
  constructor(
    private readonly store: EventStore,
    readonly all: readonly Place[],
    /** By the id of the traits. */
    readonly byTraits: readonly Place[],
  ) {}

  at(row: Row): Place {
    return this.byTraits[this.store.traitsId(row)]!;
  }

  /** Who logged the rows, the first to do so first. */
  of(rows: Rows): Place[] {
    return [...new Set(traitsIdsOf(this.store, rows).map((id) => this.byTraits[id]!))];
  }

  /** The rows of a place after `row`, or before it with a step of -1. Banners are no part of what it logged. */
  *walk(place: Place, row: Row, step: 1 | -1): Generator<Row, void, void> {
    const { store } = this;
    for (row += step; row >= store.firstRow && row < store.endRow; row += step) {
      if (this.at(row) === place && store.traits(row).format !== 'banner') yield row;
    }
  }

  /** The timed logs of the platform, or all timed logs if there are none. */
  get timed(): Place[] {
    const timed = this.all.filter(({ start }) => !Number.isNaN(start));
    const platform = timed.filter(({ component, records }) => isPlatform(component) && records > 0);
    return platform.length > 0 ? platform : timed;
  }

  /**
   * Until when the logs would have shown more of something that happened at `time`. A quiet program's log ends with
   * its last line, so the others that had begun by then say how long it was watched. So does the rest of their files.
   */
  watchedUntil(time: Micros): Micros {
    this.watched ??= [
      ...this.timed,
      ...[...groupBy(this.timed, ({ file }) => file).values()]
        .map(spanOf)
        .map(({ start, end }) => ({ start, end: end - COLLECTING })),
    ];
    const until = this.watched.reduce((last, { start, end }) => (start <= time && end > last ? end : last), time);
    const { stated, end } = (this.collection ??= collectionOf(this.store));
    // All the logs of a bundle reach to its collection. They are fetched one by one, so later silence proves nothing.
    const last = end > until ? end : until;
    return last - stated < HOUR ? Math.max(time, Math.min(last, stated)) : last;
  }

  private collection: ReturnType<typeof collectionOf> | undefined;
  private watched: readonly TimeSpan[] | undefined;
}

export function* readPlaces(store: EventStore, patterns: PatternIndex): Task<Places> {
  const ids = groupBy([...store.allTraits.keys()], (id) => serverOf(store.allTraits[id]!.input));
  const keys: Key[] = [({ input }) => serverOf(input), ({ format }) => format, ({ isUndated }) => String(isUndated)];
  const parts = yield* aggregate(store, store.rows, keys, { extremes: true });
  const hasSections = store.allTraits.some(({ format }) => format === 'banner');
  const writerOf = writersOf(store);
  const drafts = [...groupBy(parts, ({ values: [name] }) => name!)].map(([name, formats]) => {
    const countOf = (test: (format: string) => boolean): number =>
      formats.reduce((sum, { values: [, format], count }) => sum + (test(format!) ? count : 0), 0);
    const timed = formats
      .filter(({ firstRow }) => !store.traits(firstRow).isUndated)
      .map(({ first = NaN, last = NaN }) => ({ start: first, end: last }));
    const own = ids.get(name)!;
    const components = new Set(own.map((id) => patterns.components[id]!));
    // A dump keeps its cluster's state between the logs, and an apiserver quotes the audit events that it loses.
    for (const guest of ['state', 'audit']) if (components.size > 1) components.delete(guest);
    const writer = writerOf(store.allTraits[own[0]!]!.input);
    const hosting = COMPONENTS.find((it) => it.hosts && components.has(it.name))?.name;
    const component = hosting ?? (components.size === 1 ? [...components][0]! : '');
    return {
      name,
      component,
      ...(timed.length > 0 ? spanOf(timed) : { start: NaN, end: NaN }),
      // The host's programs and CoreDNS log plain text.
      records: countOf(
        /^(host|add-on)$/.test(componentNamed(component)?.role ?? '') ? (it) => it !== 'banner' : isRecord,
      ),
      isPlatform: [...components].some(isPlatform),
      isKubernetes: [...components].some(isKubernetes) && countOf(isRecord) > 0,
      path: store.pathOf(own[0]!),
      file: store.pathOf(own[0]!) ?? (hasSections ? '-' : name),
      writer,
      pod: writer.pod ? `${writer.namespace}/${writer.pod}` : /^[^/]+\/[^/]+(?=\/[^/]+$)/.exec(name)?.[0],
    };
  });
  const states = statesOf(store);
  for (const draft of guestsAmong(drafts, states.length > 0))
    Object.assign(draft, { component: '', isPlatform: false });
  const hosts = hostsOf(drafts, states.length > 0);
  const hasKubernetes = states.length > 0 || drafts.some((draft) => draft.isKubernetes);
  const containers = groupBy(
    states.filter(({ fields }) => fields.get('state') === 'container'),
    ({ fields }) => fields.get('pod')!,
  );
  // A journal names its host without the domain that the node's name has.
  const nodes = groupBy(
    [...new Set(states.flatMap(({ fields }) => fields.get('node') ?? []))],
    (node) => node.split('.')[0]!,
  );
  const all = drafts.map((draft, at): Place => {
    const { name, component, isPlatform, file, writer, pod } = draft;
    const named = writer.node ?? hosts[at];
    const host = nodes.get(named!)?.length === 1 ? nodes.get(named!)![0] : named;
    // The sections of one file with no pod in their names, as in `minikube logs`, come from one machine.
    const machine = host ?? (name.includes('/') ? name : file);
    const isWorkload = hasKubernetes && !isPlatform && componentNamed(component)?.role !== 'tool';
    const own = containers.get(pod!) ?? [];
    const status = own.find(({ fields }) =>
      writer.container ? fields.get('container') === writer.container : own.length === 1,
    );
    const container =
      writer.container ?? (name.includes('/') && !name.startsWith(`${host}/`) ? name.split('/').at(-1) : undefined);
    return { ...draft, host, container, workload: workloadOf(writer), status, machine, isWorkload };
  });
  const byName = new Map(all.map((place) => [place.name, place]));
  return new Places(
    store,
    all,
    store.allTraits.map(({ input }) => byName.get(serverOf(input))!),
  );
}

/**
 * Applications have an etcd, a scheduler or a Docker of their own. The platform's pods lie in a system namespace, or in
 * that of a hosted kube-apiserver.
 */
function guestsAmong(drafts: readonly Draft[], isBundle: boolean): Draft[] {
  // Plain folders can look like a namespace and a pod, and are none.
  const namespaceOf = ({ name, path, writer, pod }: Draft): string | undefined =>
    writer.pod || (/\/[\w-]+$/.test(name) && !path?.includes(name)) ? pod?.split('/', 1)[0] : undefined;
  if (!isBundle && !drafts.some((draft) => namespaceOf(draft) === 'kube-system')) return [];
  const homes = drafts.filter(({ name }) => name.includes('kube-apiserver')).map(namespaceOf);
  return drafts.filter((draft) => {
    const namespace = namespaceOf(draft) ?? 'kube-system';
    return isPlatform(draft.component) && !/^(kube-system|openshift-)/.test(namespace) && !homes.includes(namespace);
  });
}

/** Controllers end a name with random letters, of which none is a vowel. */
const GENERATED = /(-[b-df-hj-np-tv-z\d]{8,10})?-[b-df-hj-np-tv-z\d]{5}$/;

function workloadOf({ pod, container, node }: Writer): string | undefined {
  const name = pod?.replace(`-${node}`, '').replace(GENERATED, '');
  return name && container && !name.includes(container) ? `${name}/${container}` : name;
}

const STATIC_POD = new RegExp(`(?:^|/)(?:${COMPONENTS.flatMap(({ pod }) => pod ?? []).join('|')})-([^/]+)/[^/]+$`);

interface Draft {
  readonly name: string;
  readonly component: string;
  readonly path?: string;
  readonly writer: Writer;
  readonly pod?: string;
}

/** The kubelet's own folders, for a pod and its container, say nothing of the host. */
function folderOf(path: string): string {
  return dirname(resolve(path)).replace(/\/pods\/[^/]+_[^/]+\/[^/]+$/, '');
}

/** From a static pod's name, from a name such as `cp-1/kubelet`, from the rest of its file, or from its folder. */
function hostsOf(drafts: readonly Draft[], isBundle: boolean): (string | undefined)[] {
  const named = drafts.map(({ name, component }) => {
    const [prefix = '', program, more] = name.split('/');
    if (!isPlatform(component) || program === undefined) return undefined;
    // `kube-proxy-x7k2p/kube-proxy` is a pod and its container.
    return STATIC_POD.exec(name)?.[1] ?? (more === undefined && !componentOfName(prefix) ? prefix : undefined);
  });
  const known = new Set(named);
  const byFile = groupBy([...drafts.keys()], (at) => drafts[at]!.path ?? '');
  const folders = new Set(drafts.flatMap(({ path }) => (path ? folderOf(path) : [])));
  return drafts.map(({ name, path }, at) => {
    const [prefix, program] = name.split('/');
    if (program !== undefined) return named[at] ?? (known.has(prefix) ? prefix : undefined);
    if (path === undefined) return undefined;
    const inFile = new Set(byFile.get(path)!.flatMap((other) => named[other] ?? []));
    if (inFile.size > 0) return inFile.size === 1 ? [...inFile][0] : undefined;
    const folder = basename(folderOf(path));
    if (known.has(folder)) return folder;
    // A bundle's folders are named by its collector, and often after kinds of object.
    return folders.size > 1 && !isBundle && !componentOfName(folder) && !/^(var|logs?|tmp)$/.test(folder)
      ? folder
      : undefined;
  });
}
