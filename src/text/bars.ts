import type { Glyphs } from './glyphs';

/** `width` cells, filled between two fractions of it. Even the shortest stretch gets one cell. */
export function drawBar(from: number, to: number, width: number, fill: string): string {
  if (width < 1) return '';
  const first = Math.min(width - 1, Math.max(0, Math.round(from * width) || 0));
  const end = Math.min(width, Math.max(first + 1, Math.round(to * width) || 0));
  return ' '.repeat(first) + fill.repeat(end - first) + ' '.repeat(width - end);
}

/** One cell for each value, scaled to the largest. Only a zero is blank. */
export function drawSparkline(values: ArrayLike<number>, { levels }: Glyphs): string {
  const all = Array.from(values);
  const largest = Math.max(...all);
  return all.map((value) => (value > 0 ? levels[Math.ceil((value / largest) * levels.length) - 1] : ' ')).join('');
}
