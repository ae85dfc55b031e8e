import type { State } from '../state/state';
import { topScreen } from '../state/transitions';
import { diffView } from './diff';
import { eventView } from './event';
import { eventsView } from './events';
import { findingsView } from './findings';
import { helpView } from './help';
import { noticesView } from './notices';
import { patternsView } from './patterns';
import { requestsView } from './requests';
import { slowestView } from './slowest';
import type { View } from './view';

export const VIEWS: readonly View[] = [
  eventsView,
  eventView,
  findingsView,
  slowestView,
  patternsView,
  requestsView,
  diffView,
  noticesView,
  helpView,
];

export function viewOf(state: State): View {
  const { view } = topScreen(state);
  return VIEWS.find(({ name }) => name === view)!;
}
