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

const BLANK: Line = [];

/** Views hand in the same line object again where nothing has changed. */
const rendered = new WeakMap<Line, { readonly width: number; readonly text: string }>();

function render({ glyphs, color }: Scene, line: Line, width: number): string {
  const known = rendered.get(line);
  if (known?.width === width) return known.text;
  const text = toAnsi(fitLine(line, width, glyphs.ellipsis), color);
  rendered.set(line, { width, text });
  return text;
}

/** A rectangle of styled text. Whatever it is given is cut or padded to fit, so no view can overflow the screen. */
export function Block({ scene, lines, width = scene.columns, height = lines.length }: BlockProps): ReactElement | null {
  if (width < 1 || height < 1) return null;
  const fitted = Array.from({ length: height }, (_, index) => render(scene, lines[index] ?? BLANK, width));
  return <Lines width={width} height={height} lines={fitted} />;
}
