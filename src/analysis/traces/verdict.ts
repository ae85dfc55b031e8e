import { formatDuration } from '../../text/duration';
import { TRANSACTION, UNATTRIBUTED, type Cause } from './causes';

/** All of a trace's time that had one cause. */
export interface Share {
  readonly cause: Cause;
  readonly ms: number;
  /** How many steps or spans it is made of. */
  readonly parts: number;
  readonly isUpperBound: boolean;
}

/** A second cause is worth naming from this fraction of the total. */
const NOTABLE_FRACTION = 0.2;

/** `shares` are largest first. */
export function headlineOf([top]: readonly Share[], totalMs: number, complete: boolean): string {
  if (top && top.cause !== UNATTRIBUTED) return `${top.cause.word} ${percent(top.ms, totalMs)}`;
  return complete ? 'unattributed' : 'incomplete';
}

export function verdictOf([top, second]: readonly Share[], totalMs: number, complete: boolean): string {
  const subject = complete ? 'The trace' : 'The trace is incomplete and';
  if (!top) return `${subject} gives no duration.`;
  const figures = (share: Share): string =>
    `${share.isUpperBound ? 'up to ' : ''}${milliseconds(share.ms)} (${percent(share.ms, totalMs)})`;
  const isSplit = second !== undefined && second.ms >= totalMs * NOTABLE_FRACTION;

  if (top.cause === UNATTRIBUTED) {
    const rest = isSplit ? `; ${figures(second)} went to ${second.cause.subject}` : '';
    return `${subject} does not say where ${figures(top)} went${rest}.`;
  }
  const opening = `Time went to ${top.cause.subject}: ${figures(top)}`;
  if (!isSplit) return `${opening}${remarkOn(top)}.`;
  if (second.cause === UNATTRIBUTED) return `${opening}; ${figures(second)} is unattributed.`;
  if (second.cause.subject !== top.cause.subject)
    return `${opening}, and to ${second.cause.subject}: ${figures(second)}.`;
  return `${opening}${remarkOn(top)}, and ${figures(second)}${remarkOn(second)}.`;
}

function remarkOn({ cause, parts }: Share): string {
  if (cause !== TRANSACTION) return cause.remark;
  return parts === 1 ? ' in one transaction' : ` in ${parts} transactions`;
}

/** Whole milliseconds, as the trace prints them, for as long as that is readable. */
function milliseconds(ms: number): string {
  return ms >= 1 && ms < 100_000 ? `${Math.floor(ms)}ms` : formatDuration(ms);
}

/** 100% means all of it, to the millisecond. */
function percent(ms: number, totalMs: number): string {
  return `${Math.min(Math.round((100 * ms) / totalMs), totalMs - ms < 1 ? 100 : 99)}%`;
}
