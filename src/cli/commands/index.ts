import type { Command } from '../command';
import { exportEvents } from './export';
import { summary } from './summary';
import { traces } from './traces';

export { explore } from './explore';

/** In the order in which help lists them. */
export const COMMANDS: readonly Command[] = [exportEvents, summary, traces];
