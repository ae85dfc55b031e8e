import { SLOW_MS } from '../../../analysis/requests/slow-requests';
import { FILTERS } from '../../../query/syntax/filters';
import { formatDuration } from '../../../text/duration';
import { fitLine, span, type Line } from '../../../text/styled';
import { HEADING, KEY } from '../../../text/styles';
import type { Scene } from '../../scene';
import { column, keyLabels, rule, wrapText } from '../../widgets/text';
import { textView } from '../../widgets/views';

type Section = readonly [title: string, entries: readonly (readonly [term: string, meaning: string])[]];

const QUERY_SECTION: Section = [
  'Queries',
  [
    ['webhook refused', 'Both words, in any letter case'],
    ['"failing open"', 'A phrase'],
    ['/tcp \\S+:9443/', 'A regular expression'],
    ['~webhok', 'The words of this log that are nearest to it'],
    ['-a   a | b   ( )', 'Not, or, grouping'],
    ['key=value  key>=5', 'Any structured key of an event'],
    ['@name', 'A query from your configuration'],
    ...FILTERS.map(({ example, description }) => [example, description.replaceAll('`', '')] as const),
  ],
];

function legendSection({ glyphs }: Scene): Section {
  const { levels, mark, included, excluded, times, idle, barSolid, barSpan, barFaint } = glyphs;
  return [
    'Legend',
    [
      ['I W E F', 'Info, warning, error, fatal. An event has the level that the log gives it'],
      ['faint row', 'Routine noise; or with c, an event that the filter leaves out'],
      [mark, 'A marked event'],
      [`${included} ${excluded}`, 'In a pane: the filter has this value, or excludes it'],
      [`${times}12`, 'A folded run of 12 events'],
      ['new', 'A message that the --baseline log lacks'],
      ['99% in etcd', "Where most of a traced request's time went"],
      [levels, 'From few to many. Each row of the timeline has its own scale'],
      ['slow reqs', `Requests of ${formatDuration(SLOW_MS)} or more, for as long as they were in flight`],
      [
        `${idle.repeat(3)}${levels.at(-1)}${idle.repeat(2)}`,
        "An input's row: dots for events, bars for errors and slow requests, a gap for silence",
      ],
      ['^ [ ]', "On the time axis: the selected event, and the time window's ends"],
      [
        `${barSolid} ${barSpan} ${barFaint}`,
        "In a trace: a step's own time, a span that has parts, time counted elsewhere",
      ],
      ['So: Next:', "An incident's effects, and what to do about it"],
      ['ongoing', 'The log ends before the incident does'],
    ],
  ];
}

const TWO_COLUMN_WIDTH = 150;

function drawSection(scene: Scene, [title, entries]: Section, width: number): Line[] {
  const termWidth = Math.min(Math.floor(width * 0.4), title === 'Queries' ? 22 : 16);
  const rows = entries.flatMap(([term, meaning]) =>
    wrapText(meaning, width - termWidth - 2).map((part, index) => [
      span(' '),
      column(scene, index === 0 ? term : '', termWidth, KEY),
      ...part,
    ]),
  );
  return [rule(scene, [span(title, HEADING)], [], width), ...rows];
}

function drawHelp(scene: Scene): Line[] {
  const sections = scene.keySections.map(({ title, bindings }): Section => [
    title,
    bindings.map((binding) => [keyLabels(binding).join(' '), binding.description]),
  ]);
  sections.splice(1, 0, legendSection(scene));
  sections.splice(4, 0, QUERY_SECTION);
  if (scene.columns < TWO_COLUMN_WIDTH)
    return sections.flatMap((section) => drawSection(scene, section, scene.columns));
  const width = Math.floor(scene.columns / 2) - 1;
  const [left, right]: [Line[], Line[]] = [[], []];
  for (const section of sections)
    (left.length <= right.length ? left : right).push(...drawSection(scene, section, width));
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => [
    ...fitLine(left[index] ?? [], width + 2, scene.glyphs.ellipsis),
    ...(right[index] ?? []),
  ]);
}

export const helpView = textView(
  { name: 'help', opener: { keys: ['?'], hint: 'help', description: 'All keys, and a legend' } },
  drawHelp,
);
