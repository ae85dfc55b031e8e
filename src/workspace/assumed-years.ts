import type { Notice } from '../model/notice';
import { alignYears } from './align-years';
import type { Feed } from './feed';
import { yearsAssumed } from './notices';

export interface NoticeBoard {
  notice(notice: Notice): void;
  withdraw(notice: Notice): void;
}

/** Keeps the years that parsers have guessed in step with the other inputs, and the notices about them true. */
export class AssumedYears {
  /** To be set when an input gets its first time, or another year. */
  needAligning = false;
  private needReporting = false;
  private readonly admitted = new Set<Feed>();
  private notices: Notice[] = [];

  constructor(
    private readonly feeds: readonly Feed[],
    private readonly board: NoticeBoard,
  ) {}

  /** The feed has shown all that it has for now, and no year. */
  admit(feed: Feed): void {
    this.admitted.add(feed);
    this.needReporting = true;
  }

  align(): void {
    const dated = this.feeds.filter(({ first }) => first !== undefined);
    const shifts = alignYears(
      dated.map(({ first, parser, source }) => ({
        start: first!.time,
        modified: source.parserOptions.modified,
        isYearAssumed: parser.assumedYear !== undefined,
      })),
    );
    dated.forEach(({ parser }, index) => parser.shiftAssumedYear(shifts[index]!));
    this.needAligning = false;
    this.needReporting = true;
  }

  /** For when every input is caught up, so that none is about to state a year. */
  report(): void {
    if (!this.needReporting) return;
    const undated = this.feeds.filter((feed) => this.admitted.has(feed) && feed.parser.assumedYear !== undefined);
    const notices = [...new Set(undated.map(({ parser }) => parser.assumedYear!))].map((year) => {
      const names = undated.filter(({ parser }) => parser.assumedYear === year).map(({ name }) => name);
      return yearsAssumed(names, year);
    });
    for (const old of this.notices) if (!notices.some(({ text }) => text === old.text)) this.board.withdraw(old);
    for (const notice of notices) this.board.notice(notice);
    this.notices = notices;
    this.needReporting = false;
  }
}
