const UNIT_MS: Readonly<Record<string, number>> = { ns: 1e-6, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const MICROSECOND_MS = 1e-3;

/** The micro sign may be `u`, either Unicode letter, their UTF-8 bytes, or what a wrong code page made of those. */
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|ms|s|m|h|(?:u|\?{1,2}|[^\x00-\x7f]{1,6})s)/y;

/** Reads a Go duration such as `1m58.3s` as milliseconds. NaN if the text is anything else. */
export function parseDuration(text: string): number {
  const negative = text.startsWith('-');
  let total = 0;
  PART.lastIndex = negative ? 1 : 0;
  do {
    const part = PART.exec(text);
    if (!part) return NaN;
    total += Number(part[1]) * (UNIT_MS[part[2]!] ?? MICROSECOND_MS);
  } while (PART.lastIndex < text.length);
  // Go counts nanoseconds, so any further digits are floating-point dust.
  return Math.round((negative ? -total : total) * 1e6) / 1e6;
}

/** About three digits and at most six cells: `0.42ms`, `827ms`, `2.16s`, `8m32s`, `3h05m`. */
export function formatDuration(ms: number): string {
  if (ms < 0) return `-${formatDuration(-ms)}`;
  if (ms < 0.995) return `${Number(ms.toFixed(2))}ms`;
  if (ms < 9.95) return `${Number(ms.toFixed(1))}ms`;
  if (ms < 999.5) return `${Math.round(ms)}ms`;
  if (ms < 9995) return `${(ms / 1000).toFixed(2)}s`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return twoUnits(seconds, 60, 'm', 's');
  const minutes = Math.round(seconds / 60);
  return minutes < 48 * 60 ? twoUnits(minutes, 60, 'h', 'm') : twoUnits(Math.round(minutes / 60), 24, 'd', 'h');
}

function twoUnits(count: number, perLarge: number, large: string, small: string): string {
  return `${Math.floor(count / perLarge)}${large}${String(count % perLarge).padStart(2, '0')}${small}`;
}
