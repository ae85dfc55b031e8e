import type { Zone } from '../model/time';
import { formatZone } from '../text/clock';
import { quoteForShell } from '../text/escape';

interface RepeatOptions {
  readonly inputs: readonly string[];
  readonly query: string;
  readonly output?: string;
  readonly redact?: boolean;
  readonly year?: number;
  readonly zone?: Zone;
}

/** The `kloupe export` command line that writes the same slice, safe to show and to paste into bash or zsh. */
export function repeatCommand({ inputs, query, output, redact, year, zone }: RepeatOptions): string {
  const words = ['kloupe', 'export', ...inputs.map((input) => (/^-./s.test(input) ? `./${input}` : input))];
  if (query !== '') words.push('-q', query);
  if (year !== undefined) words.push('--year', String(year));
  if (zone !== undefined) words.push('--tz', typeof zone === 'string' ? zone : formatZone(zone));
  if (redact) words.push('--redact');
  if (output !== undefined) words.push('-o', output);
  return words.map(quoteForShell).join(' ');
}
