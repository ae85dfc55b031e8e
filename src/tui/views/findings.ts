import type { Finding } from '../../analysis/diagnosis/findings';
import { verbosityHint } from '../../analysis/diagnosis/verbosity';
import { clamp } from '../../model/clamp';
import { plural } from '../../text/numbers';
import { span, type Line, type Style } from '../../text/styled';
import { drawFinding, NOTHING_FOUND } from '../draw/finding-row';
import { rule, wrapText } from '../draw/lines';
import { HEADING, QUIET } from '../draw/styles';
import { showEvidence } from '../state/transitions';
import { tableView } from './table-view';

export const findingsView = tableView<Finding>({
  name: 'findings',
  helpTitle: 'In the findings',
  opener: { keys: ['f'], hint: 'findings', description: 'Findings: what went wrong' },
  title: ({ results }) => [span('findings', HEADING), span(`  ${results.findings.current?.length ?? ''}`)],
  items: ({ results }) => results.findings.current,
  whyEmpty: ({ state, store }) =>
    state.query === ''
      ? `${NOTHING_FOUND}\n\n${verbosityHint(store)}`
      : 'Nothing was found within the filter. U clears it.',
  row: (scene, finding) => drawFinding(scene, finding, Infinity),
  detail: {
    height: ({ bodyHeight, results }) =>
      clamp(bodyHeight - (results.findings.current?.length ?? 0), Math.floor(bodyHeight / 2), bodyHeight - 1),
    lines: (scene, { title, details, advice, count, query }) => {
      const paragraph = (text: string, style?: Style): Line[] => wrapText(text, scene.columns, style, 1);
      return [
        rule(scene),
        ...paragraph(title, HEADING),
        ...details.flatMap((detail) => paragraph(detail)),
        [],
        ...paragraph(`Next: ${advice}`),
        [],
        ...paragraph(`Evidence, ${plural(count, 'event')}: ${query}`, QUIET),
      ];
    },
  },
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'evidence',
      description: 'Show the events behind this finding',
      run: ({ state }, { query }) => showEvidence(state, query),
    },
  ],
  footer: ['enter', '/', 'u', 's', 'p', 'a', 'x'],
});
