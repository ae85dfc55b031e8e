import { describe, expect, test } from 'vitest';
import { HOUR, toRfc3339 } from '../../src/model/time';
import { eventsIn, eventsOf, openParser, parse } from '../support/parse';
import { klogLine, linesOf, TRACE } from './logs';

const on = (date) => klogLine('x', { date });
const timesIn = (store) => eventsIn(store).map(({ time }) => toRfc3339(time).slice(0, 16));
const daysOf = (lines, options) => timesIn(parse(linesOf(...lines), options).store).map((time) => time.slice(0, 10));
const modifiedOn = (day) => ({ modified: Date.parse(day) * 1000 });

describe('the year', () => {
  test("is the latest that keeps the log before the file's date", () => {
    const { store, clock } = parse(linesOf(on('1120')), modifiedOn('2026-03-01'));

    expect(timesIn(store)).toEqual(['2025-11-20T16:49']);
    expect(clock.assumedYear).toBe(2025);
  });

  test('goes on from December into January, even when lines at midnight are out of order', () => {
    expect(daysOf([on('1231'), on('0101'), on('1231'), on('0101')], modifiedOn('2026-01-02'))).toEqual([
      '2025-12-31',
      '2026-01-01',
      '2025-12-31',
      '2026-01-01',
    ]);
  });

  test('is a leap year if the log has a 29 February', () => {
    expect(daysOf([on('0228'), on('0229'), on('0301')])).toEqual(['2024-02-28', '2024-02-29', '2024-03-01']);
  });

  test('comes from a trace however late it is', () => {
    const log = linesOf(on('1231'), ...Array(3000).fill(on('0101')), ...TRACE);
    const { store, clock } = parse(log, { cuts: [100, 100_000] });

    expect([0, 1, 3001].map((row) => timesIn(store)[row])).toEqual([
      '2023-12-31T16:49',
      '2024-01-01T16:49',
      '2024-05-09T16:49',
    ]);
    expect(clock.assumedYear).toBeUndefined();
  });

  test('needs no revision when a trace is in the first chunk', () => {
    expect(parse(linesOf(on('0508'), on('0509'), ...TRACE)).store.timeRevision).toBe(0);
  });

  test.each(['Log file created at: 2019/05/09 16:48:54', '{"level":"info","ts":"2019-05-09T16:49:05Z","msg":"x"}'])(
    'comes from %s',
    (line) => {
      expect(daysOf([on('0509'), line, on('0510')])).toEqual(['2019-05-09', '2019-05-09', '2019-05-10']);
    },
  );

  test("comes from an envelope, even across New Year's Eve", () => {
    expect(daysOf([`2020-01-01T00:00:00.1Z ${klogLine('x', { date: '1231', clock: '23:59:59.900000' })}`])).toEqual([
      '2019-12-31',
    ]);
  });

  test('is bounded by the end of a journal', () => {
    const banner = '-- Logs begin at Sun 2020-03-08 22:45:10 UTC, end at Tue 2022-05-10 23:50:58 UTC. --';

    expect(daysOf([banner, 'May 09 16:49:05 cp-1 systemd[1]: Started.'])).toEqual(['2022-05-09', '2022-05-09']);
  });

  test('is the one that the user gives', () => {
    expect(daysOf([on('0509'), ...TRACE], { year: 2001 })).toEqual(['2001-05-09', '2001-05-09']);
  });

  test('can be shifted while it is a guess, and is still corrected by a trace', () => {
    const { parser, store } = openParser();
    parser.write(linesOf(on('0509')));
    parser.flush();
    parser.shiftAssumedYear(-5);

    expect([parser.clock.assumedYear, timesIn(store)]).toEqual([2021, ['2021-05-09T16:49']]);

    parser.write(linesOf(...TRACE));
    parser.end();
    parser.shiftAssumedYear(-5);

    expect([parser.clock.assumedYear, timesIn(store)]).toEqual([undefined, ['2024-05-09T16:49', '2024-05-09T16:49']]);
  });
});

describe('the zone', () => {
  test.each([
    ['2026-05-09T08:49:05.7Z', 8, '2026-05-09T08:49'],
    ['2026-05-09T11:04:05.7Z', 5.75, '2026-05-09T11:04'],
    ['2026-05-09T23:49:05.7Z', -7, '2026-05-09T23:49'],
    ['2026-05-09T18:49:05.7+02:00', 0, '2026-05-09T16:49'],
    ['2026-05-09T17:04:05.7Z', 0, '2026-05-09T16:49'],
    ['2026-05-09T19:00:00Z', 0, '2026-05-09T16:49'],
  ])('of 16:49:05 in an envelope of %s is %d hours', (stamp, hours, time) => {
    const { store } = parse(`${stamp} stderr F ${on('0509')}`);

    expect([store.zone / HOUR, timesIn(store)]).toEqual([hours, [time]]);
  });

  test("is the user's when given, and leaves times that state their own alone", () => {
    const { store } = parse(
      linesOf(`2026-05-09T08:49:05Z ${on('0509')}`, '{"ts":"2026-05-09T10:00:00+0100","msg":"x"}'),
      { zone: 2 * HOUR },
    );

    expect(timesIn(store)).toEqual(['2026-05-09T14:49', '2026-05-09T09:00']);
  });
});

test("an event without a time takes its neighbour's, and a log without times has none", () => {
  expect(daysOf(['a title', on('0509'), 'panic: boom', on('0510')])).toEqual([
    '2026-05-09',
    '2026-05-09',
    '2026-05-09',
    '2026-05-10',
  ]);
  expect(eventsOf('one\ntwo\n').map(({ time }) => time)).toEqual([undefined, undefined]);
});

test('a named zone follows the seasons, through the hour that autumn repeats', () => {
  const clocks = ['0701 12:00', '1025 01:50', '1025 02:50', '1025 02:10', '1025 02:50', '1025 03:10'];
  const log = clocks.map((clock) => `I${clock}:00.000000       1 a.go:1] hello\n`).join('');

  const { store } = parse(log, { year: 2026, zone: 'Europe/Berlin' });

  expect(clocks.map((_, row) => toRfc3339(store.time(row)).slice(5, 16))).toEqual([
    '07-01T10:00',
    '10-24T23:50',
    '10-25T00:50',
    '10-25T01:10',
    '10-25T01:50',
    '10-25T02:10',
  ]);
});
