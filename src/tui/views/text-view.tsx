import type { ReactElement } from 'react';
import { clamp } from '../../model/clamp';
import { span, type Line } from '../../text/styled';
import { Block } from '../components/block';
import { HEADING } from '../draw/styles';
import type { Movable } from '../keys/movement';
import type { Scene } from '../scene';
import { changeTopScreen, topScreen } from '../state/transitions';
import type { View } from './view';

/** Text with no cursor: the position is the first line on screen. */
export function scrollable(lineCount: (scene: Scene) => number): Movable {
  return {
    window: (scene) => {
      const count = Math.max(1, lineCount(scene) - scene.bodyHeight + 1);
      const index = clamp(topScreen(scene.state).position?.index ?? 0, 0, count - 1);
      return { count, height: scene.bodyHeight, top: index, index };
    },
    moveTo: ({ state }, position) => changeTopScreen(state, { position }),
  };
}

/** A page to read and leave. */
export function textView({ name, opener }: Pick<View, 'name' | 'opener'>, linesOf: (scene: Scene) => Line[]): View {
  const movable = scrollable((scene) => linesOf(scene).length);
  function TextBody({ scene }: { readonly scene: Scene }): ReactElement {
    return <Block scene={scene} height={scene.bodyHeight} lines={linesOf(scene).slice(movable.window(scene).top)} />;
  }
  return {
    name,
    opener,
    isOverlay: true,
    title: (scene) => {
      const { index, count } = movable.window(scene);
      return [span(name, HEADING), span(index < count - 1 ? '  j or PgDn for more' : '')];
    },
    Body: TextBody,
    areas: [{ title: name, keys: [], movable, footer: () => [] }],
  };
}
