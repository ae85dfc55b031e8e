import type { Scene } from '../scene';
import { scrollBy, stepTo, type ListPosition, type ListWindow } from '../state/list-position';
import type { Change } from '../state/state';
import type { Binding } from './binding';

/** Anything with a cursor that goes up and down. */
export interface Movable {
  window(scene: Scene): ListWindow;
  moveTo(scene: Scene, position: ListPosition): Change;
}

const half = ({ height }: ListWindow): number => Math.max(1, height >> 1);
const page = ({ height }: ListWindow): number => Math.max(1, height);

const MOVES: readonly [keys: string[], description: string, move: (window: ListWindow) => ListPosition][] = [
  [['j', 'down'], 'Down', (window) => stepTo(window, window.index + 1)],
  [['k', 'up'], 'Up', (window) => stepTo(window, window.index - 1)],
  [['ctrl-d'], 'Down half a page', (window) => scrollBy(window, half(window))],
  [['ctrl-u'], 'Up half a page', (window) => scrollBy(window, -half(window))],
  [['pagedown'], 'Down a page', (window) => scrollBy(window, page(window))],
  [['pageup'], 'Up a page', (window) => scrollBy(window, -page(window))],
  [['g', 'home'], 'To the top', (window) => stepTo(window, 0)],
  [['G', 'end'], 'To the bottom', (window) => stepTo(window, window.count - 1)],
];

export function movementKeys(movableOf: (scene: Scene) => Movable): Binding[] {
  return MOVES.map(([keys, description, move]) => ({
    keys,
    description,
    run: (scene) => {
      const movable = movableOf(scene);
      const window = movable.window(scene);
      return window.count === 0 ? {} : movable.moveTo(scene, move(window));
    },
  }));
}
