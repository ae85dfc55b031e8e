import { listSome } from '../input/notices';
import type { Notice } from '../model/notice';
import { yearAssumed } from '../parse/context';

const MAX_PER_LABEL = 5;

/** A thousand files with the same fault do not make a thousand notices. */
export class NoticeList {
  all: Notice[] = [];

  add(notice: Notice): void {
    const alike = this.all.filter(({ label }) => label === notice.label);
    if (alike.length > MAX_PER_LABEL || alike.some(({ text }) => text === notice.text)) return;
    const summary = `There are more notices like this (${notice.label}). Open fewer inputs to see them all.`;
    this.all.push(alike.length < MAX_PER_LABEL ? notice : { label: notice.label, text: summary });
  }

  withdraw(notice: Notice): void {
    this.all = this.all.filter(({ text }) => text !== notice.text);
  }
}

export function yearsAssumed(names: readonly string[], year: number): Notice {
  const notice = yearAssumed(names[0]!, year);
  if (names.length === 1) return notice;
  return {
    ...notice,
    text: `${listSome(names)} do not state their year; ${year} is assumed. Set another with --year.`,
  };
}

export function hasNoTimes(name: string): Notice {
  return {
    label: 'input without times',
    text: `${name} has lines with no time, which cannot be merged in order. They stay together and take their neighbour's time.`,
  };
}

export function arrivedLate(name: string): Notice {
  return {
    label: 'out of order',
    text: `Events from ${name} arrived after later ones from other inputs, and are listed as they came. Save it to a file to merge it exactly.`,
  };
}
