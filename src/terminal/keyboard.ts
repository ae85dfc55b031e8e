import type { FlowControl } from './flow-control';
import { decodeKeys, ESCAPE, PASTE_START, type Key } from './keys';

const ESCAPE_WAIT_MS = 60;
const SEQUENCE_WAIT_MS = 500;
const REPLY_WAIT_MS = 2000;
const PASTE_WAIT_MS = 3000;

/**
 * Turns input, cut anywhere, into keys. Esc is both a key and the start of every sequence, and a bad link can put any
 * delay between the two halves of an arrow. So after a short wait we send the terminal a status query: input stays in
 * order, and whatever belongs to the Esc must arrive before the reply. Only a silent terminal is left to timeouts.
 */
export class Keyboard {
  private rest = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly flow: Pick<FlowControl, 'answers' | 'ask' | 'acknowledge'>,
    private readonly onKeys: (keys: readonly Key[]) => void,
  ) {}

  receive(input: string, isFinal = false): void {
    clearTimeout(this.timer);
    const { keys, replies, rest } = decodeKeys(this.rest + input, isFinal);
    this.rest = rest;
    if (rest.startsWith(PASTE_START)) this.giveUpAfter(PASTE_WAIT_MS);
    else if (rest !== '') this.timer = setTimeout(() => this.settle(), ESCAPE_WAIT_MS);
    if (replies > 0) this.flow.acknowledge(replies);
    if (keys.length > 0) this.onKeys(keys);
  }

  /** Forgets an unfinished sequence, and returns it. */
  reset(): string {
    clearTimeout(this.timer);
    const { rest } = this;
    this.rest = '';
    return rest;
  }

  private settle(): void {
    if (this.flow.answers) {
      this.flow.ask();
      this.giveUpAfter(REPLY_WAIT_MS);
    } else {
      this.giveUpAfter(this.rest === ESCAPE ? 0 : SEQUENCE_WAIT_MS);
    }
  }

  private giveUpAfter(delayMs: number): void {
    this.timer = setTimeout(() => this.receive('', true), delayMs);
  }
}
