import { isLoss as isLossOfText, type Notice } from '../../../model/notice';
import { hasTerm } from '../../../query/edit';
import { plural } from '../../../text/numbers';
import type { Load } from '../../../workspace/load';
import type { Context, Watcher } from '../../scene';
import { refuse, STAY_AT_END, type Message } from '../../state';
import { lostMarkNotices } from '../marks/case-file';
import { HIDE_CONFIGURED } from '../search/state';

/** Whether part of the log is missing from the screen. */
export const isLoss = (notice: Notice): boolean => notice.kind !== 'hidden' && isLossOfText(notice);

/** These losses can happen while the user reads, so they interrupt. The others are only in the title. */
const INTERRUPTIONS = new Set(['disconnected', 'source-failed', 'partial-results', 'text-lost']);

const interrupts = ({ kind }: Notice): boolean => INTERRUPTIONS.has(kind);

/** Losses come first. */
export function noticesOf(context: Context): Notice[] {
  const { load, state, launch } = context;
  const { hide } = launch.config;
  const text = `The term ${HIDE_CONFIGURED} of the query hides what your configuration names. U shows everything.\n${hide.join('\n')}`;
  const hidden =
    hide.length > 0 && hasTerm(state.query, HIDE_CONFIGURED)
      ? [{ kind: 'hidden', label: 'some events hidden', text }]
      : [];
  return [...load.notices, ...lostMarkNotices(context), ...hidden].sort(
    (a, b) => Number(isLoss(b)) - Number(isLoss(a)),
  );
}

export function hasPipeEnded(load: Load): boolean {
  return load.state === 'done' && load.hasPipe;
}

/** Says what happens to the log while the explorer is open. */
export function watchLoad(): Watcher {
  const said = new Set<unknown>();
  let lossMessage: Message | undefined;
  const isNews = (what: unknown): boolean => !said.has(what) && Boolean(said.add(what));
  return ({ load, state, store }, hasHadKey) => {
    if (load.error && isNews(load.error)) return refuse(load.error.message);
    if (hasPipeEnded(load) && isNews('ended')) {
      const text = `The pipe has ended, after ${plural(store.count, 'event')}.`;
      // Its writer shares the terminal, and may have left its last words on the screen, or the keyboard in another mode.
      return {
        effect: ({ display }) => display.redraw(),
        ...(said.has('waited') && !state.prompt && { message: { text } }),
      };
    }
    const loss = load.notices.find((notice) => interrupts(notice) && isNews(notice));
    if (loss && !state.prompt) return { message: (lossMessage = { text: loss.text, isProblem: true }) };
    // A connection that is back has withdrawn its notice.
    if (lossMessage && state.message === lossMessage && !load.notices.some(interrupts)) return { message: undefined };
    // A pipe that goes quiet without ending is a live log, and its newest events are the ones of interest.
    return load.state === 'waiting' && isNews('waited') && !hasHadKey ? STAY_AT_END : undefined;
  };
}
