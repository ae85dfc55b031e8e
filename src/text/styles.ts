import type { Severity } from '../model/severity';
import type { Style } from './styled';

// The styles that the explorer and the commands share.

export const HEADING: Style = { bold: true };
export const QUIET: Style = { dim: true };

export const SEVERITY_STYLES: Readonly<Record<Severity, Style>> = {
  info: {},
  warning: { color: 'yellow' },
  error: { color: 'red' },
  fatal: { color: 'red', bold: true },
};
