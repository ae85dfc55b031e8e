import type { ReactElement } from 'react';
import type { Row } from '../../model/rows';
import type { Line } from '../../text/styled';
import type { Binding } from '../keys/binding';
import type { Movable } from '../keys/movement';
import type { Scene } from '../scene';
import type { ViewName } from '../state/state';

/** A part of a view that can have the focus. Most views are a single one. */
export interface Area {
  /** The heading of its keys in the help. */
  readonly title: string;
  readonly isFocused?: (scene: Scene) => boolean;
  readonly keys: readonly Binding[];
  readonly movable: Movable;
  /** Whether the keys that act on the selected event apply. */
  readonly hasEvent?: boolean;
  /** The keys to show in the footer, most useful first. */
  footer(scene: Scene): readonly string[];
}

export interface View {
  readonly name: ViewName;
  /** The key that opens it from anywhere. */
  readonly opener?: Omit<Binding, 'run'>;
  /** It opens on top of whatever is shown, rather than in place of the other views. */
  readonly isOverlay?: boolean;
  readonly areas: readonly Area[];
  title?(scene: Scene): Line;
  selected?(scene: Scene): Row | undefined;
  readonly Body: (props: { readonly scene: Scene }) => ReactElement | null;
}

export function areaOf({ areas }: View, scene: Scene): Area {
  return areas.find((area) => area.isFocused?.(scene)) ?? areas[0]!;
}
