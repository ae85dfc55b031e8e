import { fitLine, span, type Line } from '../../../text/styled';
import { HEADING, KEY } from '../../../text/styles';
import type { Scene } from '../../scene';
import { column, keyLabel, rule, wrapText } from '../../widgets/text';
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
    ['severity>=warning', 'Also source: resource: namespace: name: verb: agent: audit: input:'],
    ['duration>1s', 'Also status:5xx and status>=400'],
    ['is:trace', 'Also is:request, is:long-running and is:noise'],
    ['since:16:49:30', 'Also until:, and since:-5m'],
    ['key=value', 'Any structured key of an event'],
  ],
];

const TWO_COLUMN_WIDTH = 150;

function drawSection(scene: Scene, [title, entries]: Section, width: number): Line[] {
  const termWidth = Math.min(Math.floor(width * 0.4), title === 'Queries' ? 18 : 14);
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
    bindings.map(({ keys, description }) => [keys.map(keyLabel).join(' '), description]),
  ]);
  sections.splice(3, 0, QUERY_SECTION);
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
  { name: 'help', opener: { keys: ['?'], hint: 'help', description: 'This help' } },
  drawHelp,
);
