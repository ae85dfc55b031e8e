import type { ReactElement } from 'react';
import { fitLine, toAnsi, type Line } from '../../text/styled';
import type { Scene } from '../scene';
import { Lines } from './lines';

interface BlockProps {
  readonly scene: Scene;
  readonly lines: readonly Line[];
  readonly width?: number;
  readonly height?: number;
}

/** A rectangle of styled text. Whatever it is given is cut or padded to fit, so no view can overflow the screen. */
export function Block({ scene, lines, width = scene.columns, height = lines.length }: BlockProps): ReactElement | null {
  if (width < 1 || height < 1) return null;
  const fitted = Array.from({ length: height }, (_, index) =>
    toAnsi(fitLine(lines[index] ?? [], width, scene.glyphs.ellipsis), scene.color),
  );
  return <Lines width={width} height={height} lines={fitted} />;
}
