import { findFindings, type Finding } from '../../../analysis/diagnosis/findings';
import { hasCaughtUp, overMatches, type Context, type Job } from '../../scene';
import { topScreen } from '../../state';

/** The findings are on the first screen, and make room once the user has set about filtering. */
export function showsTopFindings({ state: { query, focus, screens }, launch }: Context): boolean {
  return (query === '' || query === launch.query) && (focus === 'events' || focus === 'timeline') && screens.length === 1;
}

export const findingsJob: Job<Finding[]> = (context) =>
  topScreen(context.state).view === 'findings' || (hasCaughtUp(context.load) && showsTopFindings(context))
    ? overMatches(context, ({ store, rows }) => findFindings(store, context.workspace.patterns, rows))
    : undefined;

export function findingsOf({ results }: Context): Finding[] | undefined {
  return results.of(findingsJob).current;
}
