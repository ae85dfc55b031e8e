import type { ReactElement } from 'react';
import type { Finding } from '../../../analysis/diagnosis/finding';
import { mayHideSlowRequests, verbosityHint } from '../../../analysis/diagnosis/verbosity';
import { clamp } from '../../../model/clamp';
import { findings } from '../../../reports/findings';
import type { Table } from '../../../reports/report';
import type { Glyphs } from '../../../text/glyphs';
import { span, type Line } from '../../../text/styled';
import { QUIET, SUCCESS } from '../../../text/styles';
import { memoizeLast } from '../../computation';
import type { Scene, SceneProps } from '../../scene';
import { Heading, Lines } from '../../widgets/components';
import { layOutReport, reportView } from '../reports/view';
import { findingsJob, findingsOf } from './state';

const NOTHING_FOUND = 'Nothing was found: no stall, failing webhook, restart or burst of errors.';

const layOutFirst = memoizeLast((table: Table<Finding>, count: number, glyphs: Glyphs, columns: number) => {
  const items = table.items.slice(0, count);
  const layout = layOutReport({ ...table, items }, glyphs, columns);
  return items.map((finding) => [span(' '), ...layout.row(finding)]);
});

/** The answer to "what went wrong?", before any key is pressed. */
export function TopFindings({ scene, height }: SceneProps & { readonly height: number }): ReactElement {
  const table = scene.results.of(findingsJob).current;
  const lines = table ? layOutFirst(table, height - 1, scene.glyphs, scene.columns) : [];
  const count = table && lines.length < table.items.length ? ` ${lines.length} of ${table.items.length}` : '';
  return (
    <>
      <Heading width={scene.columns} hotkey="f" name="FINDINGS" after={[span(count)]} />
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

export const findingsView = reportView(findings, {
  description: 'Findings: what went wrong',
  job: findingsJob,
  header: () => [],
  footer: ['enter', '/', 'u', 's', 'p', 'a', 'x'],
  whyEmpty: ({ state, store }) =>
    state.query === ''
      ? `${NOTHING_FOUND}\n\n${verbosityHint(store)}`
      : 'Nothing was found within the filter. U clears it.',
  detailHeight: ({ bodyHeight }, count) => clamp(bodyHeight - count, bodyHeight >> 1, bodyHeight - 1),
});
