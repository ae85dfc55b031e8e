import { DAY, HOUR, MILLISECOND, MINUTE, offsetAt, SECOND, type Micros, type TimeSpan, type Zone } from '../model/time';
import { formatClock, formatDay } from './clock';

const ROUND_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500].map((count) => count * MILLISECOND),
  ...[SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 20, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 30, 90, 365, 3650].map((count) => count * DAY),
];

/** Exactly `cells` ASCII cells, with a tick at each round time that has room: `|16:49:00  |16:49:10`. */
export function drawTimeAxis({ start, end }: TimeSpan, cells: number, logZone: Zone): string {
  const zone = offsetAt(start, logZone);
  const perCell = (end - start + 1) / cells;
  const step = ROUND_STEPS.find((round) => round / perCell >= labelOf(start, round, zone).length + 1) ?? Infinity;
  let axis = '';
  for (let time = Math.ceil((start + zone) / step) * step - zone; time <= end; time += step) {
    const ticked = axis.padEnd(Math.floor((time - start) / perCell)) + labelOf(time, step, offsetAt(time, logZone));
    if (ticked.length <= cells) axis = ticked;
  }
  return (axis || `|${formatClock(start, zone, 0)}`).padEnd(cells).slice(0, Math.max(0, cells));
}

function labelOf(time: Micros, step: Micros, zone: Micros): string {
  if (step >= DAY) return `|${formatDay(time, zone)}`;
  if (step < MINUTE) return `|${formatClock(time, zone, step >= SECOND ? 0 : step >= 100 * MILLISECOND ? 1 : 3)}`;
  return (time + zone) % DAY === 0 ? `|${formatDay(time, zone)}` : `|${formatClock(time, zone, 0).slice(0, 5)} `;
}
