import { describe, expect, test } from 'vitest';
import { fromLocal, HOUR, toRfc3339 } from '../../src/model/time';
import { formatClock, formatDateTime } from '../../src/text/clock';
import { eventsIn, openParser, parse } from '../support/parse';
import { klogLine, linesOf } from './logs';

const klogAt = (clock, date = '0509') => klogLine('x', { clock: `${clock}.000000`, date });
const zapAt = (time) => `{"level":"warn","ts":"2026-05-09T${time}","msg":"retrying"}`;
const journal = (clock, text, program = 'k3s[8]') => `May 09 ${clock} cp-1 ${program}: ${text}`;
const utcOf = (store) => eventsIn(store).map(({ time }) => toRfc3339(time).slice(11, 19));
const at = (text) => Date.parse(text) * 1000;

function read(lines, options = {}) {
  const log = linesOf(...lines);
  const { store, notices, clock } = parse(log, options);
  return { utc: utcOf(store), zone: clock.shownZone, kinds: notices.map(({ kind }) => kind) };
}

describe('the zone is inferred, with a notice,', () => {
  test.each([
    ['from a neighbour that prints its offset', [zapAt('10:00:00+0800'), klogAt('10:00:01'), klogAt('10:00:02')]],
    [
      'from one that comes later',
      [klogAt('10:00:00'), 'Flag --x has been deprecated', zapAt('10:00:02+08:00')],
      ['02:00:00', '02:00:00', '02:00:02'],
    ],
    ['from a neighbour in UTC that fits on both sides', [klogAt('10:00:00'), zapAt('02:00:01Z'), klogAt('10:00:02')]],
    [
      "from a zoned line within the journal's clock",
      [
        journal('10:00:00', 'Starting', 'systemd[1]'),
        journal('10:00:01', klogAt('10:00:01')),
        journal('10:00:02', zapAt('02:00:02Z'), 'etcd[9]'),
      ],
    ],
  ])('%s', (_, lines, utc = ['02:00:00', '02:00:01', '02:00:02']) => {
    expect(read(lines)).toEqual({ utc, zone: 8 * HOUR, kinds: ['zone-inferred'] });
  });
});

test('times that were shown already move when the zone is found, and zoned ones stay', () => {
  const { parser, store } = openParser();
  parser.write(linesOf(zapAt('01:20:00Z'), klogAt('10:00:00')));
  parser.flush();
  parser.write(linesOf(zapAt('10:00:01+0800')));
  parser.end();

  expect(utcOf(store)).toEqual(['01:20:00', '02:00:00', '02:00:01']);
});

test("an old trace's header states the zone", () => {
  const trace = klogLine('Trace[1]: "Get" (started: 2026-05-09 16:49:05.036 -0700 PDT m=+7.2) (total time: 600ms):');

  expect(read([klogAt('16:49:00'), trace])).toMatchObject({ utc: ['23:49:00', '23:49:05'], zone: -7 * HOUR });
});

test('a container in UTC stays beside the lines of a journal in local time', () => {
  const lines = [
    journal('10:00:00', 'Starting', 'systemd[1]'),
    journal('10:00:01', klogAt('02:00:01')),
    journal('10:00:02', klogAt('10:00:02'), 'kubelet[7]'),
  ];

  expect(read(lines).utc).toEqual(['02:00:00', '02:00:01', '02:00:02']);
});

test.each([
  ['one gap of whole hours', [klogAt('11:00:00'), zapAt('10:00:00Z')]],
  ['a neighbour with an offset that is too far away', [zapAt('08:20:00+0800'), klogAt('10:00:00')]],
])('%s leaves the zone unclear, and the notice names --tz', (_, lines) => {
  const { notices, clock } = parse(linesOf(...lines));

  expect(clock.shownZone).toBeUndefined();
  expect(notices).toMatchObject([{ kind: 'zone-unclear', text: expect.stringContaining('--tz') }]);
  expect(read(lines, { zone: 8 * HOUR }).kinds).toEqual([]);
});

test('a quiet hour in a log that is in UTC changes nothing', () => {
  expect(read([klogAt('10:00:00'), zapAt('10:00:01Z'), klogAt('11:00:01'), zapAt('12:00:01Z')])).toEqual({
    utc: ['10:00:00', '10:00:01', '11:00:01', '12:00:01'],
    zone: undefined,
    kinds: [],
  });
});

test('a zone that other inputs suggest moves the times, until the log shows its own', () => {
  const { parser, store } = openParser();
  parser.write(linesOf(klogAt('10:00:00')));
  parser.flush();
  parser.assumeZone(2 * HOUR);

  expect([parser.clock.isZoneAssumed, utcOf(store)]).toEqual([true, ['08:00:00']]);

  parser.write(linesOf(zapAt('10:00:01+0800')));
  parser.end();

  expect([parser.clock.isZoneAssumed, utcOf(store)]).toEqual([false, ['02:00:00', '02:00:01']]);
});

describe.each([
  ["the log's envelopes", undefined],
  ['its name', 'Europe/Berlin'],
])('across a change of summer time, a zone known by %s', (_, given) => {
  const zoneOf = (...pairs) => {
    const log = linesOf(
      ...pairs.map(([utc, clock]) => `${utc}Z stderr F ${klogAt(clock, utc.slice(5, 10).replace('-', ''))}`),
    );
    const { store, clock } = parse(log, { zone: given });
    return { zone: clock.shownZone, times: eventsIn(store).map(({ time }) => time) };
  };

  test('shows each time as the log does, and reads a clock time by the offset of that hour', () => {
    const { zone, times } = zoneOf(['2026-03-29T00:59:59', '01:59:59'], ['2026-03-29T01:00:01', '03:00:01']);

    expect(times.map((time) => formatDateTime(time, zone, 0))).toEqual([
      '2026-03-29 01:59:59 +01:00',
      '2026-03-29 03:00:01 +02:00',
    ]);
    expect(fromLocal(at('2026-03-29T03:00:00Z'), zone, 'earliest')).toBe(at('2026-03-29T01:00:00Z'));
    expect(fromLocal(at('2026-03-29T01:30:00Z'), zone, 'latest')).toBe(at('2026-03-29T00:30:00Z'));
  });

  test('has two instants for a clock time in the repeated hour', () => {
    const { zone, times } = zoneOf(['2026-10-25T00:59:00', '02:59:00'], ['2026-10-25T01:01:00', '02:01:00']);
    const instants = ['earliest', 'latest'].map((which) => fromLocal(at('2026-10-25T02:30:00Z'), zone, which));

    expect(times.map((time) => formatClock(time, zone, 0))).toEqual(['02:59:00', '02:01:00']);
    expect(instants).toEqual([at('2026-10-25T00:30:00Z'), at('2026-10-25T01:30:00Z')]);
  });
});
