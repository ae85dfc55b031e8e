import { NO_FIELDS } from '../../src/model/fields';
import { EventStore } from '../../src/store/event-store';

export const parsedEvent = (overrides = {}) => ({
  severity: 'info',
  source: '',
  line: 0,
  resource: '',
  verb: '',
  status: 0,
  isTrace: false,
  isRequest: false,
  isLongRunning: false,
  input: 'test.log',
  format: 'plain',
  time: 0,
  durationMs: NaN,
  inputLine: 1,
  text: '',
  raw: undefined,
  ...overrides,
});

/** A store filled without the parser. */
export function storeOfEvents(events, decode = (text) => ({ message: text, fields: NO_FIELDS })) {
  const store = new EventStore(decode);
  for (const event of events) store.append(parsedEvent(event));
  return store;
}
