import type { Traits } from '../../model/event';
import type { Rows } from '../../model/rows';
import { isAtLeast } from '../../model/severity';
import type { Scene } from '../scene';
import type { Change } from '../state/state';
import { refuse, type Binding } from './binding';

/** Where a jump searches, and what landing means. */
export interface JumpTrack {
  rows(scene: Scene): Rows;
  /** The index to search from, which is not itself a candidate. It may lie between two rows. */
  index(scene: Scene): number;
  land(scene: Scene, index: number): Change;
}

const TARGETS: readonly [key: string, noun: string, matches: (traits: Traits) => boolean][] = [
  ['e', 'error', ({ severity }) => isAtLeast(severity, 'error')],
  ['w', 'warning', ({ severity }) => severity === 'warning'],
  ['t', 'trace', ({ isTrace }) => isTrace],
];

/** The small letter goes forwards and the capital backwards. */
export function jumpKey(
  track: JumpTrack,
  key: string,
  noun: string,
  matches: (scene: Scene, row: number) => boolean,
): Binding {
  return {
    keys: [key, key.toUpperCase()],
    description: `Next, previous ${noun}`,
    run: (scene, pressed) => {
      const rows = track.rows(scene);
      const step = pressed === key ? 1 : -1;
      const from = track.index(scene);
      for (
        let index = step > 0 ? Math.floor(from) + 1 : Math.ceil(from) - 1;
        rows[index] !== undefined;
        index += step
      ) {
        if (scene.store.has(rows[index]!) && matches(scene, rows[index]!)) return track.land(scene, index);
      }
      const where = scene.state.query === '' ? '' : ' within the filter';
      return refuse(`No ${noun} ${step > 0 ? 'after' : 'before'} this one${where}.`);
    },
  };
}

export function jumpKeys(track: JumpTrack, hints: Readonly<Record<string, string>>): Binding[] {
  return TARGETS.map(([key, noun, matches]) => ({
    ...jumpKey(track, key, noun, ({ store }, row) => matches(store.traits(row))),
    hint: hints[key],
  }));
}
