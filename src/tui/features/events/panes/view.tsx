import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Severity } from '../../../../model/severity';
import type { Facet, FacetValue } from '../../../../query/facets';
import { toOneLine } from '../../../../text/escape';
import { formatShortCount } from '../../../../text/numbers';
import { lineWidth, sliceLine, span, type Line } from '../../../../text/styled';
import { HEADING, PROBLEM, QUIET, SEVERITY_STYLES, SUCCESS } from '../../../../text/styles';
import { textWidth, truncate } from '../../../../text/width';
import type { Prompt, Scene } from '../../../scene';
import { Lines } from '../../../widgets/components';
import { drawInput } from '../../../widgets/editor';
import { visibleIndexes } from '../../../widgets/list';
import { fitInput, shortenAmong } from '../../../widgets/names';
import { asCursor, paneName, spread } from '../../../widgets/text';
import { FIND_KEYS } from './keys';
import { focusedFacet, hotkeyOf, paneCursors, paneHeights, paneValues, paneWindow, selectedValue } from './state';

export function FilterPanes({ scene, width }: { readonly scene: Scene; readonly width: number }): ReactElement {
  return (
    <Box flexDirection="column" width={width} flexShrink={0}>
      {[...paneHeights(scene)].map(([facet, height]) => (
        <Lines key={facet} width={width} height={height} lines={drawPane(scene, facet, width)} />
      ))}
    </Box>
  );
}

function drawPane(scene: Scene, facet: Facet, width: number): Line[] {
  const values = paneValues(scene, facet);
  const window = paneWindow(scene, facet);
  const isFocused = scene.state.focus === facet;
  const unseen = values.length - window.height;
  const place = isFocused
    ? `${window.index + 1} of ${formatShortCount(values.length)}`
    : `${formatShortCount(unseen)} more`;
  const name = truncate(toOneLine(facet).toUpperCase(), width - 3, scene.glyphs.ellipsis);
  const end = unseen > 0 && textWidth(name) + place.length + 3 <= width ? [span(` ${place}`, QUIET)] : [];
  const rows = visibleIndexes(window).map((index) => {
    const isCursor = isFocused && index === window.index;
    const row = drawValue(scene, facet, values[index]!, isCursor, width);
    return isCursor ? asCursor(scene, row, width) : row;
  });
  const title = [...paneName(hotkeyOf(scene.state, facet), name, isFocused), span(' ')];
  const dashes = scene.glyphs.horizontal.repeat(Math.max(0, width - lineWidth([...title, ...end])));
  const heading = [...sliceLine([...title, span(dashes, QUIET)], 0, width - lineWidth(end)), ...end];
  return [heading, ...(values.length === 0 ? [[span(' (no values)', QUIET)]] : rows)];
}

/** A pane is too narrow for many names, so the one under its cursor is also given whole. */
export function describeCursorValue(scene: Scene): Line | undefined {
  const facet = focusedFacet(scene);
  const value = facet && selectedValue(scene);
  return value ? [span(toOneLine(`${facet}: `), QUIET), span(toOneLine(value), HEADING)] : undefined;
}

function* namesOf(values: readonly FacetValue[]): Iterable<string> {
  for (const { value } of values) yield value;
}

function drawValue(
  scene: Scene,
  facet: Facet,
  { value, count, state }: FacetValue,
  isCursor: boolean,
  width: number,
): Line {
  const { included, excluded, pointer } = scene.glyphs;
  const sign =
    state === 'included' ? span(included, SUCCESS) : state ? span(excluded, PROBLEM) : span(isCursor ? pointer : ' ');
  const figure = formatShortCount(count);
  const room = width - figure.length - 2;
  const label =
    facet === 'input'
      ? fitInput(scene, value, room)
      : shortenAmong(value, namesOf(paneValues(scene, facet)), room, scene.glyphs.ellipsis);
  const plain = facet === 'severity' ? SEVERITY_STYLES[value as Severity] : {};
  const style = state === 'excluded' || count === 0 ? QUIET : state === 'included' ? { ...plain, bold: true } : plain;
  return spread(scene, [sign, span(label, style)], [span(figure, style)], width);
}

export const findPrompt: Prompt = {
  name: 'find',
  // The best match is first, and the cursor goes back to it.
  edit: ({ state }, editor) => ({
    prompt: { name: 'find', editor },
    ...paneCursors.set(state, { [state.focus]: undefined }),
  }),
  keys: FIND_KEYS,
  rows: (scene) => [drawInput(scene, `Find ${scene.state.focus}: `)],
};
