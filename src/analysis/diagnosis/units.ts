// What systemd says of its units, given to the processes that it is about.

import type { Row } from '../../model/rows';
import { SECOND } from '../../model/time';
import { groupBy } from '../collections';
import { componentOfName, isPlatform } from '../patterns/components';
import type { LandmarkLine, Landmarks } from './landmarks';
import type { Place } from './places';
import type { Log } from './signals';

/** Each line has the place of its process, and the row `after` which it belongs among that one's own. */
export function readUnits(log: Log, landmarks: Landmarks): (LandmarkLine & { after: Row })[] {
  const lines = ['unit-exit', 'unit-stop'].flatMap(landmarks).filter(({ place }) => place.component === 'systemd');
  const byUnit = groupBy(lines, ({ place, landmark, names }) => [place.name, landmark.type, names.unit].join());
  return [...byUnit.values()].flatMap((own) =>
    ownersOf(log, own).flatMap((place) =>
      own.map((line) => ({ ...line, place, after: lastLineBy(log, place, line.row) })),
    ),
  );
}

function ownersOf(log: Log, lines: readonly LandmarkLine[]): Place[] {
  const { place: systemd, names } = lines[0]!;
  const { unit, status } = names;
  const neighbours = log.places.all.filter(
    (place) => place.machine === systemd.machine && place !== systemd && place.component !== 'kernel',
  );
  // With no unit, the whole host shuts down.
  if (unit === undefined) return neighbours;
  const owner = neighbours.find((place) => isNamedBy(unit, place)) ?? (status && ownerByTiming(log, lines, neighbours));
  if (owner) return [owner];
  // A program with no log here is known by its unit alone.
  const component = componentOfUnit(unit.replace(/^snap\./, '')) ?? '';
  return status && isPlatform(component) ? [{ ...systemd, name: `${systemd.name}/${unit}`, component }] : [];
}

/** The journal can store a process's last lines just after systemd's line about its exit. */
function lastLineBy({ store, places }: Log, place: Place, exit: Row): Row {
  let row = exit;
  while (row + 1 < store.endRow && places.at(row + 1) === place && store.time(row + 1) - store.time(exit) < SECOND)
    row++;
  return row;
}

/** `etcd-defrag` and `kubelet-cleanup` only look after a component, while `k3s-agent` is one. */
function componentOfUnit(unit: string): string | undefined {
  const [, stem = ''] = /^(.+)-(?!server$|agent$|member$)[a-z]+$/.exec(unit) ?? [];
  return componentOfName(stem) ? undefined : componentOfName(unit);
}

/** `unit` is a name such as `snap.kubelet.daemon`, or a description such as `Kubernetes API Server...`. */
function isNamedBy(unit: string, { name, component }: Place): boolean {
  const words = unit
    .toLowerCase()
    .replace('lightweight kubernetes', 'k3s')
    .replace(/api server/, 'apiserver');
  const parts = words.replace('controller manager', 'controller-manager').split(/[\s.:]+/);
  if (/\.(slice|scope)/.test(words)) return false;
  return parts.some((part) => part === name.split('/').at(-1) || (component && componentOfUnit(part) === component));
}

/** A program's last lines come just before systemd sees it exit. */
const JUST_BEFORE = 3 * SECOND;

/**
 * A unit belongs to the process whose lines end when it does, whatever its name. Where other programs log on the host
 * too, that process must also come back with another id.
 */
function ownerByTiming({ store, places }: Log, exits: readonly LandmarkLine[], others: Place[]): Place | undefined {
  const pidAt = (row: Row): string | undefined =>
    /\[(\d+)\]: |^[IWEF]\d{4} \S+ +(\d+) /.exec(store.raw(row))?.slice(1).join('');
  const running = others.filter(({ records }) => records > 0);
  const fitting = running.filter((place) => {
    const changes = exits.map(({ row }) => {
      const [before] = places.walk(place, row, -1);
      const [after] = places.walk(place, row, 1);
      if (before === undefined || store.time(row) - store.time(before) > JUST_BEFORE) return false;
      return after === undefined ? undefined : pidAt(before) !== pidAt(after);
    });
    return !changes.includes(false) && (running.length === 1 || changes.includes(true));
  });
  const lastRowOf = (place: Place): Row => places.walk(place, exits[0]!.row, -1).next().value!;
  return fitting.sort((a, b) => lastRowOf(b) - lastRowOf(a))[0];
}
