import { toOneLine } from '../../text/escape';
import { span, type Line, type Span } from '../../text/styled';
import { textWidth, truncate } from '../../text/width';
import type { Scene } from '../scene';
import { spread } from './lines';
import { KEY, NOTICE, PROBLEM, QUIET } from './styles';

function remarkOn({ results: { selection }, glyphs }: Scene): Span | undefined {
  if (selection.error) return span('not applied', PROBLEM);
  if (selection.isPending) return span(`searching${glyphs.ellipsis}`, QUIET);
  const corrections = (selection.value?.corrections ?? [])
    .filter(({ to }) => to.length > 0)
    .map(({ from, to }) => `${from} ${glyphs.arrow} ${to.join('/')}`);
  return corrections.length > 0 ? span(toOneLine(corrections.join(', ')), NOTICE) : undefined;
}

/** The query on the left, and on the right what became of it, such as a corrected typo. */
export function withQueryRemark(scene: Scene, drawQuery: (width: number) => Line): Line {
  const remark = remarkOn(scene);
  if (remark === undefined) return drawQuery(scene.columns);
  const text = truncate(remark.text, Math.floor(scene.columns * 0.6), scene.glyphs.ellipsis);
  return spread(scene, drawQuery(scene.columns - textWidth(text) - 1), [span(text, remark.style)], scene.columns);
}

export function drawQueryLine(scene: Scene): Line {
  return withQueryRemark(scene, () => [span('/ ', KEY), span(toOneLine(scene.state.query), { bold: true })]);
}
