import { attribute, type Bar } from '../analysis/attribution';
import type { Trace } from '../model/trace';
import { drawBar } from '../text/bars';
import { toOneLine } from '../text/escape';
import type { Glyphs } from '../text/glyphs';
import { fit, textWidth, truncate } from '../text/width';

const DEEPEST_INDENT = 8;

/** A trace's steps as plain lines of at most `width` cells. */
export function drawWaterfall(trace: Trace, width: number, glyphs: Glyphs, show = toOneLine): string[] {
  const { bars } = attribute(trace);
  const totalMs = bars[0]!.durationMs;
  const indentOf = (bar: Bar): string => '  '.repeat(Math.min(bar.depth, DEEPEST_INDENT));
  const labels = bars.map((bar) => indentOf(bar) + show(bar.text));
  const times = bars.map((bar) => `${bar.isUpperBound ? '<=' : ''}${Math.round(bar.durationMs)}ms`);
  const labelWidth = Math.min(widest(labels), Math.floor(width / 2));
  const timeWidth = widest(times);
  const barWidth = width - labelWidth - timeWidth - 5;
  return bars.flatMap((bar, index) => {
    const [from, to] = [bar.startMs / totalMs, (bar.startMs + bar.durationMs) / totalMs];
    const drawn = glyphs.vertical + drawBar(from, to, barWidth, fillOf(bar, glyphs)) + glyphs.vertical;
    const line = `${fit(labels[index]!, labelWidth, glyphs.ellipsis)}  ${times[index]!.padStart(timeWidth)} ${drawn}`;
    return bar.note ? [line, truncate(`${indentOf(bar)}  (${show(bar.note)})`, width, glyphs.ellipsis)] : [line];
  });
}

function widest(texts: readonly string[]): number {
  return texts.reduce((width, text) => Math.max(width, textWidth(text)), 0);
}

function fillOf(bar: Bar, glyphs: Glyphs): string {
  if (bar.note) return glyphs.barFaint;
  return bar.depth === 0 || (bar.isSpan && bar.ownMs < bar.durationMs / 2) ? glyphs.barSpan : glyphs.barSolid;
}
