import type { Category } from '../../analysis/traces/steps';
import type { Style } from '../../text/styled';
import { QUIET } from '../../text/styles';

export { HEADING, QUIET, SEVERITY_STYLES } from '../../text/styles';

export const KEY: Style = { color: 'cyan', bold: true };
export const CURSOR: Style = { inverse: true };
export const MATCH: Style = { color: 'magenta', bold: true, underline: true, dim: false };
export const CHART: Style = { color: 'blue' };
export const NOTICE: Style = { color: 'yellow' };
export const PROBLEM: Style = { color: 'red', bold: true };
export const SUCCESS: Style = { color: 'green', bold: true };

export function categoryStyle(category: Category): Style {
  if (category === 'unattributed') return QUIET;
  return { color: category === 'storage' ? 'cyan' : category === 'webhook' ? 'magenta' : 'green' };
}
