import type { Row, Rows } from '../model/rows';

/** Widens matches by their neighbours, giving each row once, even when the matches come in batches. */
export class Context {
  private nextRow: Row = 0;
  /** The last match's context ends here, which may be in a later batch. */
  private owedEnd: Row = 0;

  constructor(private readonly size: number) {}

  /** `endRow` is how far the search has looked. */
  around(matches: Rows, endRow: Row): Rows {
    if (this.size === 0) return matches;
    const rows: Row[] = [];
    const payOwed = (): void => {
      while (this.nextRow < Math.min(endRow, this.owedEnd)) rows.push(this.nextRow++);
    };
    payOwed();
    for (const match of matches) {
      this.nextRow = Math.max(this.nextRow, match - this.size);
      this.owedEnd = match + this.size + 1;
      payOwed();
    }
    return Uint32Array.from(rows);
  }
}
