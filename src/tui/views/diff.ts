import type { Diff, PatternChange } from '../../analysis/diff';
import { SEVERITY_LETTER } from '../../model/severity';
import { toOneLine } from '../../text/escape';
import { formatShortCount } from '../../text/numbers';
import { span } from '../../text/styled';
import { highlight, numberColumn, rule, wrapText } from '../draw/lines';
import { HEADING, NOTICE, QUIET, SEVERITY_STYLES } from '../draw/styles';
import { refuse } from '../keys/binding';
import { memoizeLast } from '../memoize';
import { showEvidence } from '../state/transitions';
import { tableView } from './table-view';

interface Entry extends PatternChange {
  readonly change: 'new' | 'more' | 'gone';
}

const entriesOf = memoizeLast((diff: Diff | undefined): Entry[] | undefined => {
  const as = (change: Entry['change'], list: readonly PatternChange[]): Entry[] =>
    list.map((each) => ({ ...each, change }));
  return diff && [...as('new', diff.added), ...as('more', diff.changed), ...as('gone', diff.removed)];
});

export const diffView = tableView<Entry>({
  name: 'diff',
  helpTitle: 'In the diff',
  opener: {
    keys: ['d'],
    hint: 'diff',
    description: 'Diff: what is new since the --baseline log',
    whyNot: ({ launch }) =>
      launch.baseline ? undefined : 'There is nothing to compare with. Start kloupe with --baseline GOOD.log.',
  },
  title: ({ launch }) => [span('diff', HEADING), span(`  against ${toOneLine(launch.baseline!.title)}`)],
  items: ({ results }) => entriesOf(results.diff.current),
  whyEmpty: () => 'No pattern is new, gone or much more frequent.',
  header: ({ results, launch, columns }) => [
    ...[launch.baseline!.error?.message ?? [], results.diff.current?.remarks ?? []]
      .flat()
      .flatMap((remark) => wrapText(remark, columns, NOTICE, 1)),
    [span('        was   now   pattern', QUIET)],
  ],
  row: (scene, { change, baselineCount, count, severity, pattern }) => {
    const style = change === 'gone' ? QUIET : SEVERITY_STYLES[severity];
    return [
      span(change.padEnd(5), change === 'gone' ? QUIET : HEADING),
      numberColumn(formatShortCount(baselineCount), 5, QUIET),
      numberColumn(formatShortCount(count), 5),
      span(`${SEVERITY_LETTER[severity]} `, style),
      ...highlight(scene, [span(toOneLine(pattern), style)]),
    ];
  },
  detail: {
    height: () => 4,
    lines: (scene, { pattern }) => [rule(scene), ...wrapText(pattern, scene.columns, undefined, 1)],
  },
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'events',
      description: 'Show the events of this pattern',
      run: ({ state }, { change, query }) =>
        change === 'gone' ? refuse('Only the baseline has this pattern.') : showEvidence(state, query),
    },
  ],
  footer: ['enter', '/', 'v', 'u', 'f', 'x'],
});
