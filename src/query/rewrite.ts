import type { TextSpan } from './syntax';

/** An empty replacement takes a space with it. */
export type Change = readonly [span: TextSpan, replacement: string];

/** The changes are in the order of the text. */
export function rewrite(text: string, changes: readonly Change[]): string {
  return changes
    .reduceRight((result, [{ start, end }, replacement]) => {
      const [before, after] = [result.slice(0, start), result.slice(end)];
      if (replacement !== '') return before + replacement + after;
      return /\S$/.test(before) ? before + after : before + after.trimStart();
    }, text)
    .trim();
}

export function slice(text: string, { start, end }: TextSpan): string {
  return text.slice(start, end);
}
