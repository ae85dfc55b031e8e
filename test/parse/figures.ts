import { eventsIn } from '../support/parse';

export function tally(values, counts = {}) {
  for (const value of values) if (value !== '') counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

export const severitiesOf = (events) =>
  tally(
    events.map((event) => event.severity),
    { info: 0, warning: 0, error: 0, fatal: 0 },
  );

/** The figures that an `expect.json` lists for a log. */
export function figuresOf(store) {
  const events = eventsIn(store);
  const traces = events.filter((event) => event.isTrace);
  return {
    events: events.length,
    severity: severitiesOf(events),
    sourceFiles: Object.keys(tally(events.map((event) => event.source))).length,
    traces: traces.length,
    slowestTraceMs: Math.max(...traces.map((event) => event.durationMs)),
    resources: tally(traces.map((event) => event.resource)),
  };
}
