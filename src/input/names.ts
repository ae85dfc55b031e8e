import { resolve, sep } from 'node:path';

/** Names that say nothing without their folder: the kubelet's, a support bundle's, a process substitution's. */
const GENERIC = /^(\d+|logs?|current|previous)(\.log|\.txt)?(\.gz|\.zst)?$/;

/**
 * A short, distinct name for each of some distinct paths: its base name, after just those folders that tell it from the
 * others. `pods/etcd-a/etcd/0.log` and `pods/etcd-b/etcd/0.log` become `etcd-a/etcd/0.log` and `etcd-b/etcd/0.log`.
 */
export function displayNames(paths: readonly string[]): string[] {
  const entries = paths.map((path) => {
    const folders = resolve(path).split(sep);
    const parts = [folders.pop()!];
    if (paths.length > 1 && GENERIC.test(parts[0]!)) parts.unshift(folders.pop()!);
    return { folders, name: parts.join('/') };
  });
  for (let clashes = findClashes(entries); clashes.length > 0; clashes = findClashes(entries)) {
    for (const clash of clashes) {
      const nearest = clash.map(({ folders }) => folders.pop());
      if (new Set(nearest).size === 1) continue;
      clash.forEach((entry, index) => (entry.name = `${nearest[index] ?? ''}/${entry.name}`));
    }
  }
  return entries.map(({ name }) => name);
}

interface Entry {
  /** Those not yet considered for the name. */
  readonly folders: string[];
  name: string;
}

function findClashes(entries: readonly Entry[]): Entry[][] {
  const byName = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (!byName.has(entry.name)) byName.set(entry.name, []);
    byName.get(entry.name)!.push(entry);
  }
  return [...byName.values()].filter((clash) => clash.length > 1 && clash.some(({ folders }) => folders.length > 0));
}
