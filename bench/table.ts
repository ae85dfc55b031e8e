import { formatCount } from '../src/text/numbers';
import type { Result } from './bench';

const HEADINGS = ['Measure', 'kloupe', 'Against', 'Ratio', 'Target', 'Met'];

function amount(value: number): string {
  return Math.abs(value) >= 100 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(3)));
}

export function cellsOf({ measure, value, unit, against, limit }: Result): string[] {
  const measured = `${amount(value)} ${unit}`;
  const verdict = (actual: number): string => (limit === undefined ? '' : actual <= limit ? 'yes' : '**no**');
  if (!against) {
    const ratio = limit ? `${amount(value / limit)} of target` : '';
    return [measure, measured, '', ratio, limit === undefined ? '' : `≤ ${limit} ${unit}`, verdict(value)];
  }
  const target = limit === undefined ? '' : `≤ ${amount(limit)}`;
  if (against.amount === undefined) return [measure, measured, `${against.name}: not installed`, '', target, 'skipped'];
  const ratio = value / against.amount;
  return [
    measure,
    measured,
    `${against.name}: ${amount(against.amount)} ${unit}`,
    amount(ratio),
    target,
    verdict(ratio),
  ];
}

export function markdownTable(results: readonly Result[]): string {
  const rows = [HEADINGS, ...results.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(3, ...rows.map((cells) => cells[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return rows.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}
