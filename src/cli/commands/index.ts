import { REPORTS } from '../../reports';
import type { Command } from '../command';
import { completion } from './completion';
import { exportEvents } from './export';
import { reportCommand } from './report';

export { explore } from './explore';

export const COMMANDS: readonly Command[] = [...REPORTS.map(reportCommand), exportEvents, completion];
