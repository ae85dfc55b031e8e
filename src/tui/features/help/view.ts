import { SLOW_MS } from '../../../model/trace';
import { FILTERS } from '../../../query/syntax/filters';
import { formatDuration } from '../../../text/duration';
import { fitLine, span, type Line } from '../../../text/styled';
import { HEADING, KEY, QUIET } from '../../../text/styles';
import type { Scene } from '../../scene';
import { drawEntry, keyLabels, rule } from '../../widgets/text';
import { textView } from '../../widgets/views';

type Section = readonly [title: string, entries: readonly (readonly [term: string, meaning: string])[]];

/** What a newcomer needs. It fits on the first screen at 80x24, in two columns. */
export const FIRST_STEPS: readonly Section[] = [
  [
    'Move',
    [
      ['j k', 'Down, up (or the arrows)'],
      ['PgDn PgUp', 'Down, up a page'],
      ['g G', 'To the top, the bottom'],
      ['e w t', 'Next error, warning, trace'],
    ],
  ],
  [
    'Read',
    [
      ['Enter', 'Open the event'],
      ['$', 'Wrap long messages'],
      ['=', 'Events on the whole screen'],
      ['f', 'Incidents: what went wrong'],
    ],
  ],
  [
    'Search',
    [
      ['/', 'Search; typos are forgiven'],
      ['v', 'Only warnings, only errors'],
      ['Z', 'Hide routine noise'],
      ['Esc u', 'Clear the filter, undo'],
    ],
  ],
  [
    'Traces',
    [
      ['s', 'List the slowest requests'],
      ['Enter', "See where one's time went"],
      ['*', 'Find all lines of a request'],
    ],
  ],
  [
    'Panes',
    [
      ['1 2 3', 'Severity, source, resource'],
      ['Tab', 'Go to the next pane'],
      ['Enter', 'Show only this value'],
      ['Space !', 'Add it, exclude it'],
    ],
  ],
  [
    'Export',
    [
      ['x', 'Write to a file'],
      ['y', 'Copy to the clipboard'],
      ['m', 'Mark an event to export'],
    ],
  ],
  [
    'Leave',
    [
      ['Esc', 'Go back'],
      ['q', 'Go back, or quit'],
    ],
  ],
];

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
    ...FILTERS.map(
      ({ example, description }) =>
        [example, description.replace(/\[(.*?)\]\(.*?\)/g, '$1').replaceAll('`', '')] as const,
    ),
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
      [`!err ${levels[4]}slow`, 'On a timeline of one row: ! for errors, bars for slow requests, red bars for both'],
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
      ['So: Next:', "An incident's effects, and what to check"],
      ['Possibly:', 'An unknown error that began and ended with the incident'],
      ['ongoing', 'The log ends before the incident does; with a ?, it cannot tell'],
      ['unexplained', 'Warnings and errors that are neither routine nor evidence of an incident'],
    ],
  ];
}

const TWO_COLUMN_WIDTH = 150;
const FIRST_STEPS_TWO_COLUMN_WIDTH = 76;

function drawSection(scene: Scene, section: Section, width: number): Line[] {
  const [title, entries] = section;
  const termWidth = Math.min(
    Math.floor(width * 0.4),
    FIRST_STEPS.includes(section) ? 9 : title === 'Queries' ? 22 : 16,
  );
  const rows = entries.flatMap(([term, meaning]) =>
    drawEntry(scene, span(` ${term}`, KEY), termWidth + 1, meaning, width),
  );
  return [rule(scene, [span(title, HEADING)], [], width), ...rows];
}

function drawHelp(scene: Scene): Line[] {
  const sections = scene.keySections.map(({ title, bindings }): Section => [
    title,
    bindings.map((binding) => [keyLabels(binding).join(' '), binding.description]),
  ]);
  const firstSteps = drawColumns(scene, FIRST_STEPS, FIRST_STEPS_TWO_COLUMN_WIDTH);
  const next = [span(' Below: how to write a query, what the signs mean, and all the keys.', QUIET)];
  return [
    ...firstSteps,
    [],
    next,
    [],
    ...drawColumns(scene, [QUERY_SECTION, legendSection(scene), ...sections], TWO_COLUMN_WIDTH),
  ];
}

/** From `leastWidth` on there are two columns, and each section goes into the shorter. */
function drawColumns(scene: Scene, sections: readonly Section[], leastWidth: number): Line[] {
  if (scene.columns < leastWidth) return sections.flatMap((section) => drawSection(scene, section, scene.columns));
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
  {
    name: 'help',
    opener: { keys: ['?'], hint: 'help', description: 'Help' },
  },
  drawHelp,
);
