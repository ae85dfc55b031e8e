import { expect, test } from 'vitest';
import { buildTimeline } from '../../src/analysis/timeline';
import { runToEnd } from '../../src/model/task';
import { SECOND } from '../../src/model/time';
import { storeOfEvents } from '../support/events';
import { allRows } from './support';

const store = storeOfEvents([
  { time: 0 },
  { time: 1.5 * SECOND, severity: 'warning' },
  { time: 2.5 * SECOND, isTrace: true, durationMs: 1200 },
  { time: 3.5 * SECOND, isRequest: true, isLongRunning: true, durationMs: 3000 },
  { time: 4 * SECOND, severity: 'fatal' },
]);

function draw(buckets, span?) {
  const { events, warnings, errors, slow } = runToEnd(buildTimeline(store, allRows(store), buckets, span));
  return [events, warnings, errors, slow].map((counts) => counts.join(''));
}

test('events are counted where they end, and slow requests for as long as they last', () => {
  expect(draw(4)).toEqual(['1112', '0100', '0001', '0110']);
});

test('a given span leaves out what lies beyond it, but not what was in flight', () => {
  expect(draw(2, { start: SECOND, end: 2 * SECOND })).toEqual(['10', '10', '00', '11']);
});

test('a log with no times has no timeline', () => {
  const timeless = storeOfEvents([{ time: NaN }]);

  expect(runToEnd(buildTimeline(timeless, allRows(timeless), 10))).toBeUndefined();
});

test('each server has a lane, and the lanes add up', () => {
  const two = storeOfEvents([
    { time: 0, input: 'b' },
    { time: 1.5 * SECOND, input: 'a', severity: 'error' },
    { time: 3 * SECOND, input: 'b', isTrace: true, durationMs: 900 },
  ]);
  const timeline = runToEnd(buildTimeline(two, allRows(two), 3));
  const drawn = ({ name = 'all', events, errors, slow }) =>
    [name, events.join(''), errors.join(''), slow.join('')].join(' ');

  expect([...timeline.lanes, timeline].map(drawn)).toEqual(['a 010 010 000', 'b 101 000 001', 'all 111 010 001']);
});
