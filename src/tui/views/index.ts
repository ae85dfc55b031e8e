import type { State } from '../state/state';
import { topScreen } from '../state/transitions';
import { eventView } from './event';
import { eventsView } from './events';
import { helpView } from './help';
import { noticesView } from './notices';
import { slowestView } from './slowest';
import type { View } from './view';

export const VIEWS: readonly View[] = [eventsView, eventView, slowestView, noticesView, helpView];

export function viewOf(state: State): View {
  const { view } = topScreen(state);
  return VIEWS.find(({ name }) => name === view)!;
}
