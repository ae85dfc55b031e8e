/** In rising order of seriousness. */
export const SEVERITIES = ['info', 'warning', 'error', 'fatal'] as const;

export type Severity = (typeof SEVERITIES)[number];

export const SEVERITY_RANK: Readonly<Record<Severity, number>> = { info: 0, warning: 1, error: 2, fatal: 3 };

export const SEVERITY_LETTER: Readonly<Record<Severity, string>> = { info: 'I', warning: 'W', error: 'E', fatal: 'F' };

export function isAtLeast(severity: Severity, lowest: Severity): boolean {
  return SEVERITY_RANK[severity] >= SEVERITY_RANK[lowest];
}
