import type { ReactElement } from 'react';
import { mayHideSlowRequests } from '../../analysis/diagnosis/verbosity';
import { span, type Line } from '../../text/styled';
import { drawFinding, NOTHING_FOUND } from '../draw/finding-row';
import { rule } from '../draw/lines';
import { HEADING, KEY, QUIET, SUCCESS } from '../draw/styles';
import type { Scene } from '../scene';
import { eventsLayout } from '../views/events-layout';
import { Block } from './block';

/** The answer to "what went wrong?", before any key is pressed. */
export function TopFindings({ scene }: { readonly scene: Scene }): ReactElement {
  const { findingsHeight } = eventsLayout(scene);
  const findings = scene.results.findings.current;
  const shown = findings?.slice(0, Math.max(0, findingsHeight - 1)) ?? [];
  const count = findings && shown.length < findings.length ? ` ${shown.length} of ${findings.length}` : '';
  const lines = [
    rule(scene, [span('f ', KEY), span('FINDINGS', HEADING), span(count)]),
    ...(shown.length === 0
      ? [drawAbsence(scene)]
      : shown.map((finding) => [span(' '), ...drawFinding(scene, finding, shown.length)])),
  ];
  return <Block scene={scene} height={findingsHeight} lines={lines} />;
}

/** A log that records no requests cannot show that they were slow, and its silence must not be taken for health. */
function drawAbsence({ results, store, glyphs }: Scene): Line {
  if (!results.findings.current) return [span(` Looking${glyphs.ellipsis}`, QUIET)];
  if (!mayHideSlowRequests(store)) return [span(` ${NOTHING_FOUND}`, SUCCESS)];
  return [span(' Nothing was found.', SUCCESS), span(' No traces or access lines, though: f says how to get them.')];
}
