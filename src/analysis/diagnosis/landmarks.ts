// The lines that are no fault, but tell of starts, stops, successes and the names of etcd's members.

import type { Row } from '../../model/rows';
import { capturesIn } from '../knowledge';
import type { Landmark } from '../knowledge/schema';
import { lineOf } from './line';
import type { Place } from './places';
import type { Log, Marks } from './signals';

export interface LandmarkLine {
  readonly row: Row;
  readonly place: Place;
  readonly landmark: Landmark;
  /** Its captures. */
  readonly names: Readonly<Record<string, string | undefined>>;
}

/** The lines of one type, in the log's order. */
export type Landmarks = (type: string) => readonly LandmarkLine[];

export function landmarksOf({ store }: Log, marks: readonly Marks[]): Landmarks {
  const byType = new Map<string, LandmarkLine[]>();
  const linesOf = ({ landmark, place, rows }: Marks): LandmarkLine[] => {
    const hasNames = /\(\?<\w/.test(`${landmark.match} ${landmark.captures}`);
    return Array.from(rows, (row) => {
      return { row, place, landmark, names: (hasNames && capturesIn(landmark, lineOf(store.event(row)))) || {} };
    });
  };
  const read = (type: string): LandmarkLine[] =>
    marks.flatMap((it) => (it.landmark.type === type ? linesOf(it) : [])).sort((a, b) => a.row - b.row);
  return (type) => byType.get(type) ?? byType.set(type, read(type)).get(type)!;
}

/** etcd's log gives its members mostly as ids, and its clients' logs as addresses. This finds the name for each. */
export function nameMembers(lines: readonly LandmarkLine[]): Map<string, string | undefined> {
  const members = new Map<string, string | undefined>();
  for (const { place, names } of lines) {
    const { cluster = '', id, name, client } = names;
    for (const [, member, address] of cluster.matchAll(/([^,=]+)=\w+:\/\/([^,]+)/g)) members.set(address!, member!);
    if (!name) continue;
    place.member ??= name;
    members.set(id!, name);
    // Where each member calls itself localhost, that address tells none from another.
    members.set(client!, (members.get(client!) ?? name) === name ? name : client!);
  }
  for (const { id = '', peer = '' } of lines.map(({ names }) => names))
    members.set(id, members.get(id) ?? members.get(peer));
  return members;
}
