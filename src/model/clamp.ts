/** Where the bounds cross, as they do for an empty list, the lowest wins. */
export function clamp(value: number, lowest: number, highest: number): number {
  return Math.max(lowest, Math.min(highest, value));
}
