import type { Finding } from '../../analysis/diagnosis/findings';
import { SEVERITY_LETTER } from '../../model/severity';
import type { Micros } from '../../model/time';
import { formatSpan } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { span, type Line } from '../../text/styled';
import { memoizeLast } from '../memoize';
import type { Scene } from '../scene';
import { column } from './lines';
import { QUIET, SEVERITY_STYLES } from './styles';

export const NOTHING_FOUND = 'Nothing was found: no stall, failing webhook, restart or burst of errors.';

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
export function drawFinding(scene: Scene, finding: Finding, listed: number): Line {
  const { store, results, columns } = scene;
  const widths = widthsFor(results.findings.current!, listed, store.zoneOffset);
  const style = SEVERITY_STYLES[finding.severity];
  const showsTime = columns >= WIDTH_FOR_TIME && finding.end !== 0;
  return [
    span(`${SEVERITY_LETTER[finding.severity]} `, style),
    column(scene, finding.label, widths.label, { ...style, bold: true }),
    ...(showsTime ? [column(scene, formatSpan(finding, store.zoneOffset), widths.time, QUIET)] : []),
    span(toOneLine(finding.title)),
  ];
}
