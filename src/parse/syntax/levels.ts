import type { Severity } from '../../model/severity';

const WORDS: Readonly<Record<Severity, string>> = {
  info: 'info|notice|debug|debu|trace|trac',
  warning: 'warning|warn',
  error: 'error|erro|err|dpanic',
  fatal: 'fatal|fata|panic|pani|critical|crit|alert|emergency|emerg',
};
const SEVERITY_BY_WORD = new Map(
  Object.entries(WORDS).flatMap(([severity, words]) => words.split('|').map((word) => [word, severity as Severity])),
);
const ANY_WORD = Object.values(WORDS).join('|');

/** In capitals or in brackets, since a sentence may well start with "error". */
const LEADING_LEVEL = new RegExp(`^[ \\t|-]{0,4}(?:\\[(${ANY_WORD}) ?\\]|\\[?(${ANY_WORD.toUpperCase()})\\b)`);

/** Takes a level's name, or its number as pino and bunyan write it. */
export function severityOfLevel(level: unknown): Severity | undefined {
  if (typeof level === 'string') return SEVERITY_BY_WORD.get(level.toLowerCase());
  if (typeof level !== 'number') return undefined;
  return level >= 60 ? 'fatal' : level >= 50 ? 'error' : level >= 40 ? 'warning' : 'info';
}

export function leadingSeverity(text: string): Severity | undefined {
  const level = LEADING_LEVEL.exec(text);
  return level ? severityOfLevel(level[1] ?? level[2]) : undefined;
}
