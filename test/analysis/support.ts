import { NO_FIELDS } from '../../src/model/fields';
import { rowRange } from '../../src/model/rows';

export const step = (text, printedMs, clockMs?) => ({
  text,
  fields: NO_FIELDS,
  isSpan: false,
  printedMs,
  clockMs,
  steps: [],
});

export const span = (text, clockMs, printedMs, steps = []) => ({
  ...step(text, printedMs, clockMs),
  isSpan: true,
  steps,
});

export const webhook = (name, ...rest) => ({
  ...span('Call mutating webhook', ...rest),
  fields: new Map([['webhook', name]]),
});

export const traceOf = (operation, totalMs, steps) => ({
  id: '1',
  operation,
  fields: NO_FIELDS,
  totalMs,
  steps,
  complete: true,
});

export const allRows = (store) => rowRange(store.firstRow, store.endRow);
