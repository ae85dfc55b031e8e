import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventsIn, eventsOf, parse, rawOf, storeOf } from '../support/parse';
import { essenceOf } from './figures';
import { klogLine, linesOf, TRACE } from './logs';

const LOG = readFileSync(new URL('../fixtures/kill-and-validating-webhook/apiserver.log', import.meta.url), 'utf8')
  .split('\n')
  .slice(0, 900);
const ACCESS = klogLine(
  '"HTTP" verb="GET" URI="/api/v1/nodes/n1" latency="812.5µs" userAgent="kubectl/v1.29.1" resp=404',
);

/** A terminal's rows. Lines with a tab are left alone, since terminals differ in what they make of one. */
const fold = (width) => (line) =>
  line.includes('\t') ? [line] : (line.match(new RegExp(`.{1,${width}}`, 'gu')) ?? ['']);
const foldAtSpaces = (width) => (line) =>
  line.match(new RegExp(`.{1,${width}}$|.{1,${width - 1}} |.{${width}}`, 'gu')) ?? [''];
const trimmed = (wrap) => (line) => wrap(line).map((piece) => piece.trimEnd());
const figuresOf = (store) =>
  eventsIn(store).map(({ time, severity, status, resource, webhook, durationMs }) =>
    [time, severity, status, resource, webhook, durationMs].join(),
  );

describe('a log that was wrapped', () => {
  const clean = storeOf(linesOf(...LOG));

  test.each([
    ['at 80 columns', fold(80)],
    ['at 203 columns, with carriage returns', (line) => fold(203)(line).map((piece) => `${piece}\r`)],
    ['at 120 columns by a terminal that drops last spaces', trimmed(fold(120))],
    ['at spaces', foldAtSpaces(100)],
  ])('%s is rejoined, with a notice', (_, wrap) => {
    const { store, notices } = parse(linesOf(...LOG.flatMap(wrap)));

    expect(figuresOf(store)).toEqual(figuresOf(clean));
    expect(notices.map(({ kind }) => kind)).toEqual(['lines-rejoined']);
    expect(figuresOf(storeOf(rawOf(store)))).toEqual(figuresOf(clean));
  });

  test.each([
    ['the journal', (line) => `May 09 16:49:05 cp-1 k3s[12]: ${line}`],
    ['CRI', (line) => `2024-05-09T16:49:05.636100000Z stderr F ${line}`],
    ["Docker's JSON", (line) => JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: '2024-05-09T16:49:05Z' })],
  ])('within %s is rejoined, however short the paste', (_, envelope) => {
    const lines = [ACCESS, ...TRACE].map(envelope);

    expect(essenceOf(storeOf(linesOf(...lines.flatMap(fold(80)))))).toEqual(essenceOf(storeOf(linesOf(...lines))));
  });

  test.each(['above', 'below'])('with no spaces in it is rejoined, though a longer sentence stands %s', (place) => {
    const records = Array.from({ length: 20 }, (_, n) =>
      JSON.stringify({ level: 'warn', ts: `2026-05-09T16:49:${10 + n}Z`, msg: `m${n}`.padEnd(200, `x${n}`) }),
    );
    const prose = 'This is what the log said when it happened. '.repeat(3);
    const pieces = records.flatMap(fold(80));
    const text = rawOf(
      storeOf(linesOf(...(place === 'above' ? [prose, prose, prose, ...pieces] : [...pieces, prose]))),
    );

    expect(String(text).split('\n')).toEqual(expect.arrayContaining(records));
  });

  test('between words, as mail programs do, gets its spaces back', () => {
    const lines = ['red', 'green', 'blue', 'grey', 'pink', 'teal'].map((word) =>
      klogLine(`the controller could not ${word} anything whatsoever that was ${word} within its deadline`),
    );

    expect(eventsOf(linesOf(...lines.flatMap(trimmed(foldAtSpaces(78))))).map(({ text }) => text)).toEqual(lines);
  });

  test('is seen in one line that repeats, where it is cut within quotes', () => {
    const line = klogLine('failed calling webhook "guard.policy.shop.example.com": connection refused');

    expect(eventsOf(linesOf(...[line, line].flatMap(fold(80))))).toMatchObject([{ text: line }, { text: line }]);
  });

  test('is not seen in a message of several lines that repeats', () => {
    const record = [
      klogLine('informer-sync,poststarthook/rbac/bootstrap-roles check failed: readyz'),
      '[-]informer-sync failed',
    ];
    const { store, notices } = parse(linesOf(...Array(20).fill(record).flat()));

    expect([store.text(0), notices]).toEqual([record.join('\n'), []]);
  });
});

describe('a code fence', () => {
  const lines = [klogLine('first', { level: 'E' }), ...TRACE, ACCESS].join('\n');

  test.each([
    ['stuck to both ends', `\`\`\`${lines}\`\`\`\n`],
    ['on lines of its own', `\`\`\`log\n${lines}\n\`\`\`\n`],
    ['of one backtick', `\`${lines}\`\n`],
  ])('%s changes no event, and is kept in the raw text', (_, paste) => {
    const store = storeOf(paste);

    expect(essenceOf(store)).toEqual(essenceOf(storeOf(lines)));
    expect(rawOf(store).toString()).toBe(paste);
  });

  test('is not seen in a quotation at the end of a message', () => {
    expect(eventsOf(linesOf('```', klogLine('run `make`'), '```'))).toMatchObject([{ message: 'run `make`' }]);
  });
});
