import { noticeOf } from '../input/messages';
import { noticeAbout, type Notice } from '../model/notice';
import { formatCount, listFirst, plural } from '../text/numbers';

const MAX_PER_KIND = 5;

/** What the user must be told about a load. A thousand files with the same fault do not make a thousand notices. */
export class NoticeList {
  all: Notice[] = [];
  private readonly inputsByLabel = new Map<string, Set<string>>();
  private readonly byOwner = new Map<object, readonly Notice[]>();

  add(notice: Notice): void {
    if (notice.about && this.addToExisting(notice, notice.about)) return;
    const alike = this.all.filter(({ kind }) => kind === notice.kind);
    if (alike.length > MAX_PER_KIND || alike.some(({ text }) => text === notice.text)) return;
    const summary = `There are more notices like this (${notice.label}). Open fewer inputs to see them all.`;
    this.all.push(alike.length < MAX_PER_KIND ? notice : { ...notice, text: summary });
  }

  /** For a list to which no input has added yet. */
  addFirst(notices: readonly Notice[]): void {
    for (const notice of [...notices, ...this.all.splice(0)]) this.add(notice);
  }

  withdraw(notice: Notice): void {
    this.all = this.all.filter(({ text }) => text !== notice.text);
  }

  /** For notices that can stop being true: these take the place of the owner's earlier ones. */
  replace(owner: object, notices: readonly Notice[]): void {
    for (const old of this.byOwner.get(owner) ?? []) {
      if (!notices.some(({ text }) => text === old.text)) this.withdraw(old);
    }
    for (const notice of notices) this.add(notice);
    this.byOwner.set(owner, notices);
  }

  /** Adds the input to the notice that already says the same of other inputs. False if there is no such notice. */
  private addToExisting(notice: Notice, { input, textFor }: NonNullable<Notice['about']>): boolean {
    const inputs = this.inputsByLabel.get(notice.label) ?? new Set();
    if (inputs.has(input)) return true;
    this.inputsByLabel.set(notice.label, inputs.add(input));
    const index = this.all.findIndex(({ label, about }) => about && label === notice.label);
    if (index >= 0) this.all[index] = { ...notice, text: textFor(listFirst([...inputs], 3)) };
    return index >= 0;
  }
}

export const hasNoTimes = noticeAbout(
  'input-without-times',
  'input without times',
  (inputs) =>
    `The lines with no time in ${inputs} cannot be merged in order. They stay together and take their neighbour's time.`,
);

export function arrivedLate(name: string): Notice {
  return noticeOf(
    'out-of-order',
    `Events from ${name} arrived after later ones from other inputs, and are listed as they came. Save it to a file to merge it exactly.`,
  );
}

export const copiesCountedOnce = noticeAbout(
  'overlap-counted-once',
  'copies counted once',
  (pairs) => `Events that are in two inputs are counted once: ${pairs}.`,
);

export const dumpsCountedOnce = noticeAbout(
  'overlap-counted-once',
  'dumps overlap',
  (inputs) => `The dumps in ${inputs} overlap. Their common lines are counted once.`,
);

export function textLost(name: string, count: number, firstLine: number): Notice {
  const lost = `the text of at least ${plural(count, 'event')} is lost, from line ${formatCount(firstLine)}`;
  return noticeOf('text-lost', `${name} has changed since it was read: ${lost}. Open it again.`);
}
