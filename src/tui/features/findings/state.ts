import type { Finding } from '../../../analysis/diagnosis/finding';
import { findings } from '../../../reports/findings';
import type { Table } from '../../../reports/report';
import { hasCaughtUp, type Context, type Job } from '../../scene';
import { topScreen } from '../../state';
import { reportJob } from '../reports/state';

/** The findings are on the first screen, and make room once the user has set about filtering. */
export function showsTopFindings({ state: { query, focus, screens }, launch }: Context): boolean {
  return (
    (query === '' || query === launch.query) && (focus === 'events' || focus === 'timeline') && screens.length === 1
  );
}

const tableJob = reportJob(findings);

export const findingsJob: Job<Table<Finding>> = (context) =>
  topScreen(context.state).view === 'findings' || (hasCaughtUp(context.load) && showsTopFindings(context))
    ? tableJob(context)
    : undefined;

export function findingsOf({ results }: Context): readonly Finding[] | undefined {
  return results.of(findingsJob).current?.items;
}
