import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsIn, openParser, parse, rawOf } from '../support/parse';
import { cleanLog, cutter, linesOf, runs, TRACE } from './logs';

const WRITERS = [
  ({ text }) => text,
  ({ text, time }) => `${time}Z stderr F ${text}`,
  ({ text }) => `[pod/a/c] ${text}`,
];

test('a log that pauses at any byte ends as the same events', () => {
  fc.assert(
    fc.property(cleanLog, fc.constantFrom(...WRITERS), cutter, (lines, write, cutsFor) => {
      const log = Buffer.from(linesOf(...lines.map(write)));
      const cuts = cutsFor(log.length);
      const { parser, store, notices } = openParser({ year: 2024 });
      [0, ...cuts].forEach((start, index) => {
        parser.write(log.toString('latin1', start, cuts[index]));
        parser.flush();
      });
      parser.end();

      expect(eventsIn(store)).toEqual(eventsIn(parse(log, { year: 2024 }).store));
      expect(rawOf(store).equals(log)).toBe(true);
      expect(notices).toEqual([]);
    }),
    runs(60, 200),
  );
});

test('a trace is called incomplete only once no more of it can come', () => {
  const { parser, store, notices } = openParser();
  parser.write(linesOf(...TRACE.slice(0, 2)));
  parser.flush();

  expect([store.event(0).trace.steps.length, notices]).toEqual([1, []]);

  parser.end();

  expect([store.count, notices.map(({ kind }) => kind)]).toEqual([1, ['trace-incomplete']]);
});
