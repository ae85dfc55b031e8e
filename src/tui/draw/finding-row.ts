import type { Finding } from '../../analysis/findings';
import { SEVERITY_LETTER } from '../../model/severity';
import { formatSpan } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { span, type Line } from '../../text/styled';
import type { Scene } from '../scene';
import { column } from './lines';
import { QUIET, SEVERITY_STYLES } from './styles';

export const NOTHING_FOUND = 'Nothing was found: no stall, failing webhook, restart or burst of errors.';

const WIDTH_FOR_TIME = 60;

/** The columns are as wide as the first findings need. */
const FINDINGS_MEASURED = 100;

/** `among` are the findings listed with it, whose columns it shares. */
export function drawFinding(scene: Scene, finding: Finding, among: readonly Finding[]): Line {
  const when = (each: Finding): string => formatSpan(each, scene.store.zoneOffset);
  const style = SEVERITY_STYLES[finding.severity];
  const widest = (text: (each: Finding) => string): number =>
    Math.max(...among.slice(0, FINDINGS_MEASURED).map((each) => text(each).length));
  const showsTime = scene.columns >= WIDTH_FOR_TIME && scene.store.timeSpan !== undefined;
  return [
    span(`${SEVERITY_LETTER[finding.severity]} `, style),
    column(
      scene,
      finding.label,
      widest(({ label }) => label),
      { ...style, bold: true },
    ),
    ...(showsTime ? [column(scene, when(finding), widest(when), QUIET)] : []),
    span(toOneLine(finding.title)),
  ];
}
