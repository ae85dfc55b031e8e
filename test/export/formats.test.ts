import { parse as parseCsv } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { formatForPath } from '../../src/export/formats/format';
import { exported, klogLine, traceBlock } from '../support/exports';
import { rawOf, storeOf } from '../support/parse';

const INVALID_UTF8 = Buffer.concat([Buffer.from(klogLine('caf').trimEnd()), Buffer.from([0xe9, 0xff, 0x0a])]);
const recordsOf = (log) =>
  exported(storeOf(log), 'jsonl')
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

test.each([
  ['a.JSONL', 'jsonl'],
  ['a.csv', 'csv'],
  ['notes/a.md', 'markdown'],
  ['a.txt', 'raw'],
  ['csv', 'raw'],
])('%s is written as %s', (path, name) => {
  expect(formatForPath(path).name).toBe(name);
});

test('raw is the same bytes, whatever they are', () => {
  const log = Buffer.concat([
    Buffer.from(klogLine('界 \x1b]0;x\x07\r') + traceBlock() + klogLine('more').repeat(2000)),
    INVALID_UTF8,
  ]);

  expect(exported(storeOf(log), 'raw').equals(log)).toBe(true);
});

describe('JSONL', () => {
  test('leaves out what is unknown', () => {
    expect(recordsOf(klogLine('"Synced" count=3', 'W'))).toEqual([
      {
        schema: 'kloupe/1',
        time: '2026-05-09T16:49:36.703000Z',
        severity: 'warning',
        source: 'server.go',
        line: 10,
        message: 'Synced',
        fields: { count: '3' },
        input: 'test.log',
        inputLine: 1,
        raw: klogLine('"Synced" count=3', 'W').trimEnd(),
      },
    ]);
  });

  test('nests the steps of a trace', () => {
    expect(recordsOf(traceBlock())[0].trace).toMatchObject({
      id: '63',
      operation: 'Patch',
      start: '2026-05-09T16:49:36.750053Z',
      end: '2026-05-09T16:49:37.355527Z',
      totalMs: 605.474214,
      resource: 'pods',
      namespace: 'shop',
      name: 'web-1',
      verb: 'patch',
      steps: [{ text: 'GuaranteedUpdate etcd3', steps: [{ text: 'Txn call completed', steps: [] }] }],
      complete: true,
    });
  });

  test('keeps __proto__ as an ordinary key', () => {
    expect(Object.entries(recordsOf(klogLine('"m" __proto__="x" constructor="y"'))[0].fields)).toEqual([
      ['__proto__', 'x'],
      ['constructor', 'y'],
    ]);
  });

  test('escapes what a terminal would act on, without changing the value', () => {
    const message = 'a\x9b2J\u202eb\u{e0041}';

    expect(exported(storeOf(klogLine(message)), 'jsonl').toString()).toMatch(/^[ -~]*\n$/);
    expect(recordsOf(klogLine(message))[0].message).toBe(message);
  });

  test('brings back bytes that are not UTF-8', () => {
    expect(rawOf(storeOf(exported(storeOf(INVALID_UTF8), 'jsonl')))).toEqual(INVALID_UTF8);
  });
});

describe('CSV', () => {
  const messageOf = (text) => parseCsv(exported(storeOf(klogLine(text)), 'csv'), { columns: true })[0].message;

  test('has one record for each event', () => {
    const records = parseCsv(exported(storeOf(klogLine('a, "b"\n\tmore') + traceBlock()), 'csv'), { columns: true });

    expect(records).toMatchObject([
      { message: 'a, "b"\n\tmore', durationMs: '' },
      { traceId: '63', durationMs: '605.474214', resource: 'pods' },
    ]);
  });

  test.each(['=1+1', '+1', '-1+1', '@SUM(A1)', '＝1+1'])('%s is not a formula', (text) => {
    expect(messageOf(text)).toBe(`'${text}`);
  });

  test('no formula starts after a semicolon, where some spreadsheets split', () => {
    expect(messageOf('a;=1+1;b')).toBe("a;'=1+1;b");
  });
});
