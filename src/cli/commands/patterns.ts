import { countPatterns, type PatternCount } from '../../analysis/patterns/patterns';
import { timeJson } from '../../export/json';
import { SEVERITY_LETTER, SEVERITY_RANK } from '../../model/severity';
import type { Micros } from '../../model/time';
import { drawSparkline } from '../../text/bars';
import { formatClock } from '../../text/clock';
import { formatCount } from '../../text/numbers';
import type { Line } from '../../text/styled';
import { QUIET, SEVERITY_STYLES } from '../../text/styles';
import { EXIT, type Command } from '../command';
import type { Printer } from '../printer';
import { readSlice } from '../reading';
import { drawTable, ROOMY_WIDTH } from '../table';

const ORDERS: Readonly<Record<string, (a: PatternCount, b: PatternCount) => number>> = {
  count: (a, b) => b.count - a.count,
  rare: (a, b) => a.count - b.count,
  severity: (a, b) => SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity],
};

export const patterns: Command = {
  name: 'patterns',
  operands: '[INPUT...]',
  description: 'list distinct messages with their counts',
  flags: ['sort', 'json', 'wide'],
  examples: [
    ['What deserves a look, most serious first', 'kloupe patterns apiserver.log -q -is:noise --sort severity'],
    ["The events behind one pattern, by the table's ID", 'kloupe export apiserver.log -q pattern:ID'],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const { store, patterns: index, rows } = await readSlice(invocation);
    const counts = out.progress.run('Grouping messages', countPatterns(store, index, rows));
    counts.sort(ORDERS[options.value('sort') ?? 'count']);
    await (options.has('json')
      ? out.jsonArray(counts, toJson)
      : out.lines(drawPatterns(counts, store.zoneOffset, out)));
    return EXIT.done;
  },
};

function toJson({ id, template, severity, source, count, first, last, isNoise }: PatternCount): object {
  const times = { first: timeJson(first), last: timeJson(last) };
  return { id, pattern: template, severity, source: source || undefined, count, ...times, noise: isNoise };
}

function drawPatterns(counts: readonly PatternCount[], zone: Micros, out: Printer): Line[] {
  const isRoomy = out.cutWidth >= ROOMY_WIDTH;
  const clock = (time: Micros | undefined): string => (isRoomy && time !== undefined ? formatClock(time, zone, 0) : '');
  return drawTable(
    counts,
    [
      { title: 'COUNT', text: ({ count }) => formatCount(count), alignRight: true },
      { title: 'ID', text: ({ id }) => id, style: () => QUIET },
      { title: 'FIRST', text: ({ first }) => clock(first) },
      { title: 'LAST', text: ({ last }) => clock(last) },
      { title: 'OVER TIME', text: ({ histogram }) => (isRoomy ? drawSparkline(histogram, out.glyphs).trimEnd() : '') },
      {
        title: '  PATTERN',
        text: ({ severity, template }) => `${SEVERITY_LETTER[severity]} ${template}`,
        style: ({ severity, isNoise }) => (isNoise ? QUIET : SEVERITY_STYLES[severity]),
        shrinksTo: 12,
      },
    ],
    out,
  );
}
