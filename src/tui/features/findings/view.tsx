import type { ReactElement } from 'react';
import type { Finding } from '../../../analysis/diagnosis/findings';
import { mayHideSlowRequests, verbosityHint } from '../../../analysis/diagnosis/verbosity';
import { clamp } from '../../../model/clamp';
import { SEVERITY_LETTER } from '../../../model/severity';
import type { Micros } from '../../../model/time';
import { formatSpan } from '../../../text/clock';
import { toOneLine } from '../../../text/escape';
import { plural } from '../../../text/numbers';
import { span, type Line, type Style } from '../../../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES } from '../../../text/styles';
import { memoizeLast } from '../../computation';
import { SUCCESS } from '../../draw/styles';
import type { Scene, SceneProps } from '../../scene';
import { showEvidence } from '../../state';
import { Heading, Lines } from '../../widgets/components';
import { column, rule, wrapText } from '../../widgets/text';
import { tableView } from '../../widgets/views';
import { findingsJob, findingsOf } from './state';

const NOTHING_FOUND = 'Nothing was found: no stall, failing webhook, restart or burst of errors.';

const WIDTH_FOR_TIME = 60;

/** The columns are as wide as the first findings need. */
const FINDINGS_MEASURED = 100;

const widthsFor = memoizeLast((findings: readonly Finding[], count: number, zone: Micros) => {
  const measured = findings.slice(0, Math.min(count, FINDINGS_MEASURED));
  return {
    label: Math.max(...measured.map(({ label }) => label.length)),
    time: Math.max(...measured.map((finding) => formatSpan(finding, zone).length)),
  };
});

/** It shares its columns with the first `listed` findings. */
function drawFinding(scene: Scene, finding: Finding, listed: number): Line {
  const { store, columns } = scene;
  const widths = widthsFor(findingsOf(scene)!, listed, store.zoneOffset);
  const style = SEVERITY_STYLES[finding.severity];
  const showsTime = columns >= WIDTH_FOR_TIME && finding.end !== 0;
  return [
    span(`${SEVERITY_LETTER[finding.severity]} `, style),
    column(scene, finding.label, widths.label, { ...style, bold: true }),
    ...(showsTime ? [column(scene, formatSpan(finding, store.zoneOffset), widths.time, QUIET)] : []),
    span(toOneLine(finding.title)),
  ];
}

/** The answer to "what went wrong?", before any key is pressed. */
export function TopFindings({ scene, height }: SceneProps & { readonly height: number }): ReactElement {
  const findings = findingsOf(scene);
  const shown = findings?.slice(0, height - 1) ?? [];
  const count = findings && shown.length < findings.length ? ` ${shown.length} of ${findings.length}` : '';
  const lines = shown.map((finding) => [span(' '), ...drawFinding(scene, finding, shown.length)]);
  return (
    <>
      <Heading hotkey="f" name="FINDINGS" after={[span(count)]} />
      <Lines width={scene.columns} height={height - 1} lines={lines.length > 0 ? lines : [drawAbsence(scene)]} />
    </>
  );
}

/** A log that records no requests cannot show that they were slow, and its silence must not be taken for health. */
function drawAbsence(scene: Scene): Line {
  const { store, glyphs } = scene;
  if (!findingsOf(scene)) return [span(` Looking${glyphs.ellipsis}`, QUIET)];
  if (!mayHideSlowRequests(store)) return [span(` ${NOTHING_FOUND}`, SUCCESS)];
  return [span(' Nothing was found.', SUCCESS), span(' No traces or access lines, though: f says how to get them.')];
}

export const findingsView = tableView<Finding>({
  name: 'findings',
  helpTitle: 'In the findings',
  opener: { keys: ['f'], hint: 'findings', description: 'Findings: what went wrong' },
  title: (scene) => [span('findings', HEADING), span(`  ${findingsOf(scene)?.length ?? ''}`)],
  job: findingsJob,
  items: findingsOf,
  whyEmpty: ({ state, store }) =>
    state.query === ''
      ? `${NOTHING_FOUND}\n\n${verbosityHint(store)}`
      : 'Nothing was found within the filter. U clears it.',
  row: (scene, finding) => drawFinding(scene, finding, Infinity),
  detail: {
    height: (scene) => clamp(scene.bodyHeight - (findingsOf(scene)?.length ?? 0), scene.bodyHeight >> 1, scene.bodyHeight - 1),
    lines: (scene, { title, details, advice, evidence, query }) => {
      const paragraph = (text: string, style?: Style): Line[] => wrapText(text, scene.columns, style, 1);
      return [
        rule(scene),
        ...paragraph(title, HEADING),
        ...details.flatMap((detail) => paragraph(detail)),
        [],
        ...paragraph(`Next: ${advice}`),
        [],
        ...paragraph(`Evidence, ${plural(evidence.length, 'event')}: ${query}`, QUIET),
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
