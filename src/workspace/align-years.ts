import { DAY, type Micros } from '../model/time';

const YEAR = 365.25 * DAY;
/** Logs that start within this of each other, but for the year, are taken to be of one incident. */
const NEAR = 31 * DAY;

export interface DatedInput {
  readonly start: Micros;
  /** When the input last changed, which is where an assumed year comes from. */
  readonly modified: Micros;
  readonly isYearAssumed: boolean;
}

/**
 * By how many years to move each input, so that those whose year is a guess fall in with the others. A file's date is
 * often the day on which it was copied, and a merge by such a year would put one whole log after another.
 */
export function alignYears(inputs: readonly DatedInput[]): number[] {
  const dayOf = (time: Micros): Micros => Math.floor(time / DAY) * DAY;
  const stated = new Set(inputs.filter((input) => !input.isYearAssumed).map(({ start }) => dayOf(start)));
  const placed = new Set<Micros>();
  const shifts = new Map<DatedInput, number>();
  // A copy's date is only ever too late, so among guesses the earliest is the best.
  for (const input of inputs.filter((each) => each.isYearAssumed).sort((a, b) => a.start - b.start)) {
    const { start, modified } = input;
    const isFresh = modified - start < NEAR;
    const years =
      yearsTo(stated, start, NEAR) ??
      yearsTo(placed, start, NEAR) ??
      (isFresh ? 0 : Math.min(0, yearsTo(stated, start, YEAR) ?? 0));
    shifts.set(input, years);
    placed.add(dayOf(start + years * YEAR));
  }
  return inputs.map((input) => shifts.get(input) ?? 0);
}

/** The smallest move that brings `start` within `reach` of one of `days`. */
function yearsTo(days: ReadonlySet<Micros>, start: Micros, reach: Micros): number | undefined {
  let best: number | undefined;
  for (const day of days) {
    const years = Math.round((day - start) / YEAR) || 0;
    if (Math.abs(start + years * YEAR - day) <= reach && Math.abs(years) < Math.abs(best ?? Infinity)) best = years;
  }
  return best;
}
