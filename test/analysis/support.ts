import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { diagnose } from '../../src/analysis/diagnosis/diagnose';
import { countPatterns } from '../../src/analysis/patterns/patterns';
import { groupRequests } from '../../src/analysis/requests/requests';
import { encodeUtf8 } from '../../src/model/byte-string';
import { NO_FIELDS } from '../../src/model/fields';
import { rowRange } from '../../src/model/rows';
import { runToEnd } from '../../src/model/task';
import { toRfc3339 } from '../../src/model/time';
import { decodeEvent } from '../../src/parse/formats';
import { createWorkspace } from '../../src/workspace/workspace';
import { storeOfEvents } from '../support/events';
import { storeOf } from '../support/parse';
import { SHARED_LOGS } from '../support/shared';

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

/** A store with its pattern index and searcher, and shortcuts that run analyses to their end. */
export function analyse(store) {
  const { patterns, searcher } = createWorkspace(store);
  const select = (query = '') => runToEnd(searcher.select(query)).rows;
  const diagnosis = (query?, options?) => runToEnd(diagnose(store, patterns, select(query), options));
  return {
    store,
    patterns,
    rows: allRows(store),
    select,
    diagnosis,
    findings: (query?) => diagnosis(query).findings,
    incidents: (query?) => diagnosis(query).incidents,
    alarms: (query?) => diagnosis(query).incidents.filter(({ severity }) => severity !== 'info'),
    counts: (query?) => runToEnd(countPatterns(store, patterns, select(query))),
    requests: (by, query?) => runToEnd(groupRequests({ store }, select(query), by)),
  };
}

export const logOf = (text) => analyse(storeOf(text));

/** The recordings were made on this day, and some of them state no year. */
const RECORDED = Date.UTC(2026, 11, 26) * 1000;

export function readStore(path, input = basename(path)) {
  const bytes = readFileSync(path);
  return storeOf(path.endsWith('.gz') ? gunzipSync(bytes) : bytes, { input, modified: RECORDED });
}

export const sharedLog = (path) => analyse(readStore(join(SHARED_LOGS, path)));

export const seedLog = (number) =>
  sharedLog(`seeds/${readdirSync(join(SHARED_LOGS, 'seeds')).find((name) => name.startsWith(number))}`);

/** Several stores as one, in time order. */
export function merged(...stores) {
  const events = stores.flatMap((from) =>
    Array.from(allRows(from), (row) => ({
      ...from.traits(row),
      time: from.time(row),
      durationMs: from.durationMs(row),
      inputLine: row + 1,
      text: encodeUtf8(from.text(row)),
    })),
  );
  return analyse(
    storeOfEvents(
      events.sort((a, b) => a.time - b.time),
      decodeEvent,
    ),
  );
}

export function auditLine(second, rest = {}) {
  const { ms = 3, verb = 'create', resource = 'pods', code = 201, message, ...fields } = rest;
  const at = (seconds) => toRfc3339(Date.UTC(2026, 2, 1, 10) * 1000 + seconds * 1e6);
  return `${JSON.stringify({
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: 'Metadata',
    auditID: `id-${second}`,
    stage: 'ResponseComplete',
    requestURI: `/api/v1/namespaces/shop/${resource}`,
    verb,
    objectRef: { resource, namespace: 'shop' },
    responseStatus: { message, code },
    requestReceivedTimestamp: at(second - ms / 1000),
    stageTimestamp: at(second),
    ...fields,
  })}\n`;
}
