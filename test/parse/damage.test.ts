import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_EVENT_BYTES } from '../../src/model/limits';
import { eventsIn, eventsOf, openParser, parse, rawOf, storeOf } from '../support/parse';
import { sample } from '../support/shared';
import { essenceOf, jsonlOf } from './figures';
import { klogLine, linesOf, TRACE } from './logs';

const INCIDENT = readFileSync(sample('incident.log'), 'utf8');
const LINES = INCIDENT.trimEnd().split('\n');
const CLEAN = essenceOf(storeOf(INCIDENT));
const at = (second, message = 'x') => klogLine(message, { clock: `16:49:${second}.000000` });
const labelsOf = ({ notices }) => notices.map(({ label }) => label);

test.each([
  ['CRLF', INCIDENT.replaceAll('\n', '\r\n')],
  ['CR alone', INCIDENT.replaceAll('\n', '\r')],
  ['a byte order mark', `\ufeff${INCIDENT}`],
  ['no final newline', INCIDENT.trimEnd()],
  ['a blank line before each record', INCIDENT.replace(/^(?=[IWE]\d{4} )/gm, '\n')],
  ['no-break spaces', INCIDENT.replace(/^(?:[IWE]\d{4} |Trace).*/gm, (line) => line.replaceAll(' ', '\xa0'))],
  ['an indent', INCIDENT.replace(/^(?=.)/gm, '    ')],
  ["grep's line numbers", linesOf(...LINES.map((line, index) => `${index + 1}:${line}`))],
  ['spaces for line breaks', LINES.join(' ')],
  ['its lines reversed', linesOf(...LINES.toReversed())],
  [
    'its records reversed',
    INCIDENT.split(/^(?=[IWE]\d{4} |\{"level)/m)
      .reverse()
      .join(''),
  ],
])('a log with %s gives the events of the clean one', (_, text) => {
  const cuts = Array.from({ length: text.length >> 10 }, (_, index) => index << 10);

  expect(essenceOf(storeOf(text, { cuts }))).toEqual(CLEAN);
});

test('a space at the end of each line changes no figure or field', () => {
  const log = INCIDENT + linesOf(at(10, '"m" err=<'), '\tone', ' > a=1');
  const outline = (text) =>
    eventsOf(text).map(({ resource, durationMs, fields, trace }) => [resource, durationMs, [...fields.keys()], trace]);

  expect(outline(log.replaceAll('\n', ' \n'))).toEqual(outline(log));
});

test('a title or a prompt above the log is an event of its own, and changes no other', () => {
  const events = eventsOf(`Incident notes\n$ kubectl logs api-1\n${INCIDENT}`);

  expect(events.slice(0, 2).map(({ message }) => message)).toEqual(['Incident notes', '$ kubectl logs api-1']);
  expect(events.slice(2).map(({ text }) => text)).toEqual(CLEAN.map(({ text }) => text));
});

test("blank lines and grep's separators are in the raw bytes, but not in the text", () => {
  const text = linesOf('', at(10), '--', at(11), ' ', '');
  const store = storeOf(text);

  expect(eventsIn(store).map(({ text }) => text)).toEqual([at(10), at(11)]);
  expect(rawOf(store).toString()).toBe(text);
});

test('invalid UTF-8 comes back as it was, through JSONL too', () => {
  const bytes = Buffer.from(linesOf(at(10, 'caf\xe9 \xff')), 'latin1');

  expect(rawOf(storeOf(jsonlOf(storeOf(bytes))))).toEqual(bytes);
});

test('JSONL reopens an event whose escapes take its line over the limit', () => {
  const store = storeOf(at(10, '\x01'.repeat(MAX_EVENT_BYTES / 5)));

  expect(storeOf(jsonlOf(store)).raw(0) === store.raw(0)).toBe(true);
});

test('JSONL reopens with its keys sorted', () => {
  const store = storeOf(linesOf(...TRACE));
  const sorted = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(jsonlOf(store))).sort()));

  expect(eventsOf(sorted)).toEqual(eventsIn(store));
});

describe('a flattened log', () => {
  const squeeze = (text) => text.replace(/\s+/g, ' ').trim();
  const outline = (events) =>
    events.map(({ time, severity, resource, trace }) => ({ time, severity, resource, trace }));

  test('gives the same records and traces, with a notice', () => {
    const parsed = parse(squeeze(INCIDENT));

    expect(outline(eventsIn(parsed.store))).toEqual(outline(CLEAN));
    expect(labelsOf(parsed)).toEqual(['line breaks restored']);
  });

  test('may have no-break spaces, whose two bytes a chunk can part', () => {
    const text = squeeze(INCIDENT.repeat(2)).replaceAll(' ', '\xa0');
    const cuts = Array.from({ length: 200 }, (_, index) => 70_000 + index);

    expect(outline(eventsOf(text, { cuts }))).toEqual(outline([...CLEAN, ...CLEAN]));
  });

  test.each(['panic: boom', 'SIGQUIT: quit PC=0x1 m=0'])('does not hide the crash "%s"', (crash) => {
    const stack = 'goroutine 1 [running]: main.main()';
    const text = squeeze([at(10, `Observed a panic: caught ${stack}`), at(11), crash, stack, at(12)].join(' '));

    expect(eventsOf(text).map(({ severity }) => severity)).toEqual(['info', 'info', 'fatal', 'info']);
  });

  test('may be of JSON records, but is not seen within one', () => {
    const record = (msg) => JSON.stringify({ ts: 1778345345636, msg });

    expect(eventsOf(`${record('a')} ${record('b')}`).map(({ message }) => message)).toEqual(['a', 'b']);
    expect(eventsOf(record(`{} ${at(10)} ${at(11)} ${at(12)}`))).toHaveLength(1);
  });

  test('keeps each envelope with its own line', () => {
    const text = LINES.map((line) => `2026-12-25T10:00:10Z stderr F ${line}`).join(' ');

    expect(essenceOf(storeOf(text, { cuts: [66_000, 66_001, 67_000] }))).toEqual(CLEAN);
  });

  test('gives events before its one line has ended', () => {
    const { parser, store } = openParser();
    parser.write(squeeze(INCIDENT.repeat(3)));

    expect(store.count).toBeGreaterThan(2 * CLEAN.length);
  });

  test.each([
    ['one', at(30, `child said: ${at(20)}`)],
    ['several', at(30, `child said: ${at(20)} ${at(21)} ${at(22)}`)],
    ['one, with its spaces squeezed,', squeeze(at(30, `child said: ${at(20)}`))],
    ['a line of its own', at(30, `"Died" output=<\n\t${at(20)}\n >`)],
  ])('is not seen in a message that quotes %s', (_, text) => {
    expect(eventsOf(linesOf(text, at(31))).map((event) => event.text)).toEqual([text, at(31)]);
  });
});

describe('a newest-first log', () => {
  test('keeps its line numbers, and has a notice', () => {
    const parsed = parse(linesOf(at(12), at(11), at(10)), { year: 2026 });

    expect(eventsIn(parsed.store).map(({ inputLine }) => inputLine)).toEqual([3, 2, 1]);
    expect(labelsOf(parsed)).toEqual(['newest first']);
  });

  test('is not seen in lines that are merely out of order, or in a repeated trace', () => {
    expect(eventsOf(linesOf(at(11), at(10), at(13), at(12))).map(({ inputLine }) => inputLine)).toEqual([1, 2, 3, 4]);
    expect(labelsOf(parse(linesOf(...TRACE).repeat(9)))).toEqual([]);
  });

  test("is not seen in a dump's manifests, whatever their dates", () => {
    const manifests = [9, 8, 7, 6].map(
      (day) => `{\n  "kind": "ServiceList",\n  "created": "2026-03-0${day}T10:00:00Z"\n}`,
    );

    expect(labelsOf(parse(linesOf(...manifests, at(10)), { year: 2026 }))).not.toContain('newest first');
  });

  test('over the limit is refused, with the way out', () => {
    expect(() => parse(linesOf(...LINES.toReversed()), { maxBufferedBytes: 20_000 })).toThrow(
      /newest lines first.*tac/,
    );
  });
});

test.each([
  ['line', 'x'.repeat(MAX_EVENT_BYTES + 10)],
  ['record', `\n${'x'.repeat(MAX_EVENT_BYTES / 2)}`.repeat(2)],
])('a %s over the limit goes on as another event, with a notice', (_, message) => {
  const text = at(10, message);
  const parsed = parse(linesOf(text), { year: 2026 });
  const sizes = [0, 1].map((row) => parsed.store.raw(row).replaceAll('\n', '').length);

  expect([parsed.store.count, sizes[0] + sizes[1]]).toEqual([2, text.replaceAll('\n', '').length]);
  expect(labelsOf(parsed)).toEqual(['huge event split']);
});
