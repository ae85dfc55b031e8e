import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { eventsIn, eventsOf, parse, rawOf, storeOf } from '../support/parse';
import { hasSharedLogs, SHARED_LOGS } from '../support/shared';
import { essenceOf, expectFigures, expectSlowest, jsonlOf, severitiesOf, tally } from './figures';

function read(...path) {
  const bytes = readFileSync(join(SHARED_LOGS, ...path));
  return path.at(-1).endsWith('.gz') ? gunzipSync(bytes) : bytes;
}

const expectations = (...path) => (hasSharedLogs ? JSON.parse(read(...path, 'expect.json')) : []);
const inFormats = (events, ...formats) => events.filter((event) => formats.includes(event.format));
const sourcesOf = (events) => new Set(events.map((event) => event.source).filter(Boolean));

const capturedLogs = (hasSharedLogs ? readdirSync(join(SHARED_LOGS, 'captured')) : []).flatMap((run) =>
  Object.entries(expectations('captured', run))
    .filter(([file]) => file.endsWith('.log'))
    .map(([file, expected]) => ({ run, file, expected })),
);
const captured = (pattern) => capturedLogs.filter(({ file }) => pattern.test(file));

describe.skipIf(!hasSharedLogs)('real logs with known answers', { timeout: 60_000 }, () => {
  test('are all there', () => {
    expect([expectations('seeds').length, expectations('public').length]).not.toContain(0);
    expect(capturedLogs).not.toEqual([]);
  });

  test.each(expectations('seeds'))('$file gives its figures, and reopens from its exports', (expected) => {
    const { store, notices } = parse(read('seeds', expected.file));

    expectFigures(store, expected);
    expect(sourcesOf(eventsIn(store)).size).toBe(expected.sourceFiles);
    expect(notices.map((notice) => notice.label)).toEqual(expected.flattened ? ['line breaks restored'] : []);
    expect(essenceOf(storeOf(rawOf(store)))).toEqual(essenceOf(store));
    expect(eventsOf(jsonlOf(store))).toEqual(eventsIn(store));
  });

  test.each(expectations('cases'))('$file gives its figures', (expected) => {
    expectFigures(storeOf(read('cases', expected.file)), expected);
  });

  test.each(expectations('public'))('$file gives its figures, and its own bytes back', (expected) => {
    const bytes = read('public', expected.file);
    const store = storeOf(bytes);
    const events = eventsIn(store);

    expect(events.length).toBeGreaterThanOrEqual(expected.events);
    expect(events.length).toBeLessThanOrEqual(expected.events + expected.uncountedLines);
    expect(severitiesOf(inFormats(events, 'klog'))).toEqual(expected.klogSeverity);
    expect(inFormats(events, 'json', 'audit').length).toBe(expected.jsonRecords);
    expect(events.filter((event) => event.isTrace).length).toBe(expected.traces);
    expectSlowest(events, expected.slowestTraceMs);
    expect(rawOf(store).toString('latin1').trimEnd() === bytes.toString('latin1').trimEnd()).toBe(true);
  });

  test.each(captured(/^(?!etcd|audit)/))('$run/$file gives its figures', ({ run, file, expected }) => {
    const bytes = read('captured', run, file);
    const events = eventsOf(bytes);
    const records = inFormats(events, 'klog', 'klog-json');
    const accessLines = records.filter((event) => event.isRequest && event.source === 'httplog.go');
    const count = (pattern) => bytes.toString('latin1').match(pattern)?.length ?? 0;

    expect(tally(records.map((event) => event.severity[0].toUpperCase()))).toEqual(expected.severity);
    expect(inFormats(events, 'json').length).toBe(expected.etcd_client_json_lines);
    expect(events.length).toBe(
      expected.events + expected.etcd_client_json_lines + count(/^(?:SIGQUIT: quit|Flag --)/gm),
    );
    expect(records.filter((event) => event.isTrace).length).toBe(expected.traces);
    expectSlowest(events, expected.slowest_trace_ms);
    expect(sourcesOf(records).size).toBe(expected.source_basenames);
    expect(tally(accessLines.map(({ fields, status }) => (fields.has('resp') ? status : 'hijacked')))).toEqual(
      expected.httplog_by_status,
    );
    expect(accessLines.filter((event) => !(event.durationMs > 0 && event.verb && event.client))).toEqual([]);
  });

  test.each(captured(/^etcd/))('$run/$file gives its figures', ({ run, file, expected }) => {
    const events = eventsOf(read('captured', run, file));
    const records = events.filter((event) => !/^\[?WARNING/.test(event.text));
    const { I = 0, N = 0, W = 0, E = 0 } = expected.severity;

    expect(events.length).toBe(expected.events + expected.other_lines);
    expect(severitiesOf(records)).toEqual({ info: I + N, warning: W, error: E, fatal: 0 });
  });

  test.each(captured(/^audit/))('$run/$file gives its figures', ({ run, file, expected }) => {
    const events = eventsOf(read('captured', run, file));

    expect(tally(events.map((event) => event.fields.get('stage')))).toEqual(expected.by_stage);
    expect(tally(events.map((event) => event.status))).toEqual(expected.by_status);
    expect(events.filter((event) => event.isRequest).length).toBe(expected.by_stage.ResponseComplete);
  });
});

const counted = (hasSharedLogs ? JSON.parse(read('reported', 'labels.json')) : []).filter(({ counts }) => counts);

test.skipIf(!hasSharedLogs).each(counted)('$file, as it was reported, has its counts', ({ file, counts }) => {
  const events = eventsOf(read('reported', file));
  const { warning, error, fatal } = severitiesOf(events);
  const traces = events.filter((event) => event.isTrace).length;

  expect({ events: events.length, warnings: warning, errors: error + fatal, traces }).toMatchObject(counts);
});
