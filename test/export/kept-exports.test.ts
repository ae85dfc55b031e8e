import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { kloupe, linesOf } from '../support/cli';

const FIXTURE = resolve(import.meta.dirname, '../fixtures/kloupe-1.jsonl');
const recordsIn = (text) => linesOf(text).map((line) => JSON.parse(line));

/** A later release may read more from an event, or explain a trace better, but these are facts of the log. */
function factsOf({
  schema,
  time,
  severity,
  source,
  line,
  durationMs,
  auditId,
  trace,
  input,
  inputLine,
  raw,
  rawBase64,
}) {
  return {
    schema,
    time,
    severity,
    source,
    line,
    durationMs,
    auditId,
    traceId: trace?.id,
    input,
    inputLine,
    raw,
    rawBase64,
  };
}

test('a kloupe/1 export from the first release opens as the same events, and no field has gone', async () => {
  const kept = recordsIn(readFileSync(FIXTURE, 'utf8'));
  const reopened = recordsIn((await kloupe(['export', FIXTURE, '--format', 'jsonl'])).stdout);

  expect(reopened.map(factsOf)).toEqual(kept.map(factsOf));
  expect(kept).not.toEqual([]);
  kept.forEach((record, index) => {
    expect(Object.keys(reopened[index])).toEqual(expect.arrayContaining(Object.keys(record)));
    expect(Object.keys(reopened[index].trace ?? {})).toEqual(expect.arrayContaining(Object.keys(record.trace ?? {})));
  });
});
