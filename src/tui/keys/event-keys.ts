import { addTerm, fieldTerm, setBound } from '../../query/edit';
import type { Scene } from '../scene';
import { setQuery, showEvents, toggleMark, topScreen } from '../state/transitions';
import type { Binding } from './binding';

export function whyNoEvent({ selected }: Scene): string | undefined {
  return selected === undefined ? 'No event is selected.' : undefined;
}

function whyNoTime(scene: Scene): string | undefined {
  return whyNoEvent(scene) ?? (Number.isNaN(scene.store.time(scene.selected!)) ? 'This log has no times.' : undefined);
}

/** For whichever event is selected, in a list or open. */
export const EVENT_KEYS: readonly Binding[] = [
  {
    keys: ['*'],
    hint: 'same id',
    description: "Show everything with this event's audit id",
    whyNot: (scene) =>
      whyNoEvent(scene) ?? (scene.events.get(scene.selected!).auditId ? undefined : 'This event has no audit id.'),
    run: ({ state, events, selected }) => ({
      ...showEvents(state, addTerm('', fieldTerm('audit', events.get(selected!).auditId!))),
      cursor: selected,
    }),
  },
  {
    keys: ['[', ']'],
    hint: 'window',
    description: 'Start, end the time window at this event',
    whyNot: whyNoTime,
    run: ({ state, store, selected }, key) => {
      // The list shows when a request ended, but its own page shows the whole of it.
      const start = topScreen(state).view === 'events' ? store.time(selected!) : store.startTime(selected!);
      const [bound, time] = key === '[' ? (['since', start] as const) : (['until', store.time(selected!)] as const);
      return { ...setQuery(state, setBound(state.query, bound, time, store)), cursor: selected };
    },
  },
  {
    keys: ['m'],
    hint: 'mark',
    description: 'Mark or unmark this event',
    whyNot: whyNoEvent,
    run: ({ state, selected }) => toggleMark(state, selected!),
  },
  {
    keys: ['M'],
    description: 'Unmark all events',
    whyNot: ({ state }) => (state.marks.size === 0 ? 'No event is marked.' : undefined),
    run: () => ({ marks: new Set() }),
  },
  {
    keys: ['r'],
    hint: 'raw',
    description: "Show the log's own text, or go back to the readable form",
    run: ({ state }) => ({ showsRaw: !state.showsRaw }),
  },
];
