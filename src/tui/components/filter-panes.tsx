import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Severity } from '../../model/severity';
import { FACETS, type Facet } from '../../query/facets';
import { toOneLine } from '../../text/escape';
import { formatShortCount } from '../../text/numbers';
import { lineWidth, span, type Line } from '../../text/styled';
import { inputLabels } from '../draw/input-labels';
import { asCursor, spread } from '../draw/lines';
import { CURSOR, HEADING, KEY, PROBLEM, QUIET, SEVERITY_STYLES, SUCCESS } from '../draw/styles';
import type { Scene } from '../scene';
import { visibleIndexes } from '../state/list-position';
import { eventsLayout } from '../views/events-layout';
import { paneHeights, paneValues, paneWindow, type PaneValue } from '../views/pane-list';
import { Block } from './block';

export function FilterPanes({ scene }: { readonly scene: Scene }): ReactElement {
  const { panesWidth } = eventsLayout(scene);
  return (
    <Box flexDirection="column" width={panesWidth}>
      {[...paneHeights(scene)].map(([facet, height]) => (
        <Block
          key={facet}
          scene={scene}
          width={panesWidth}
          height={height}
          lines={drawPane(scene, facet, panesWidth)}
        />
      ))}
    </Box>
  );
}

function drawPane(scene: Scene, facet: Facet, width: number): Line[] {
  const values = paneValues(scene, facet);
  const window = paneWindow(scene, facet);
  const isFocused = scene.state.focus === facet;
  const unseen = values.length - window.height;
  const place =
    unseen <= 0
      ? ''
      : isFocused
        ? `${window.index + 1}/${formatShortCount(values.length)}`
        : `+${formatShortCount(unseen)}`;
  const name = [
    span(`${FACETS.indexOf(facet) + 1} `, KEY),
    span(facet.toUpperCase(), isFocused ? { ...HEADING, ...CURSOR } : HEADING),
  ];
  const rows = visibleIndexes(window).map((index) => {
    const isCursor = isFocused && index === window.index;
    const row = drawValue(scene, facet, values[index]!, isCursor, width);
    return isCursor ? asCursor(scene, row, width) : row;
  });
  const end = place ? [span(` ${place}`, QUIET)] : [];
  const dashes = scene.glyphs.horizontal.repeat(Math.max(0, width - lineWidth(name) - lineWidth(end) - 1));
  const title = [...name, span(` ${dashes}`, QUIET), ...end];
  return [title, ...(values.length === 0 ? [[span(' (no values)', QUIET)]] : rows)];
}

function drawValue(
  scene: Scene,
  facet: Facet,
  { value, count, state }: PaneValue,
  isCursor: boolean,
  width: number,
): Line {
  const { included, excluded, pointer } = scene.glyphs;
  const sign =
    state === 'included' ? span(included, SUCCESS) : state ? span(excluded, PROBLEM) : span(isCursor ? pointer : ' ');
  const label = (facet === 'input' && inputLabels(scene.store).get(value)) || value;
  const plain = facet === 'severity' ? SEVERITY_STYLES[value as Severity] : {};
  const style = state === 'excluded' || count === 0 ? QUIET : state === 'included' ? { ...plain, bold: true } : plain;
  return spread(scene, [sign, span(toOneLine(label), style)], [span(formatShortCount(count), style)], width);
}
