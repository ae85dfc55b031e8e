import type { Command } from '../command';
import { completion } from './completion';
import { diff } from './diff';
import { exportEvents } from './export';
import { findings } from './findings';
import { patterns } from './patterns';
import { requests } from './requests';
import { summary } from './summary';
import { traces } from './traces';

export { explore } from './explore';

/** In the order in which help lists them. */
export const COMMANDS: readonly Command[] = [
  findings,
  summary,
  traces,
  patterns,
  requests,
  diff,
  exportEvents,
  completion,
];
