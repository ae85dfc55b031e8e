import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { explore } from '../support/explorer';
import { sample } from '../support/shared';

// Whole screens, as a user sees them. After a change that is meant, `npx vitest run screens -u` draws them afresh.

const INCIDENT = sample('incident.log');
const AUDIT = resolve(import.meta.dirname, 'fixtures/audit.log');

async function screenAfter(keys, log = INCIDENT, size = {}) {
  return `\n${await (await explore(log, { unicode: true, ...size })).press(keys)}\n`;
}

test('the first screen', async () => {
  expect(await screenAfter('')).toMatchInlineSnapshot();
});

test('the first screen of a healthy log', async () => {
  expect(await screenAfter('', sample('healthy.log'))).toMatchInlineSnapshot();
});

test('the first screen with room', async () => {
  expect(await screenAfter('', INCIDENT, { columns: 120, rows: 36 })).toMatchInlineSnapshot();
});

test('the incidents', async () => {
  expect(await screenAfter('f')).toMatchInlineSnapshot();
});

test('a focused pane', async () => {
  expect(await screenAfter('3j ')).toMatchInlineSnapshot();
});

test('the query box', async () => {
  expect(await screenAfter('/webhok')).toMatchInlineSnapshot();
});

test('the slowest traces', async () => {
  expect(await screenAfter('s')).toMatchInlineSnapshot();
});

test('a trace', async () => {
  expect(await screenAfter('s<enter>')).toMatchInlineSnapshot();
});

test('counts by user', async () => {
  expect(await screenAfter('Suser<enter>', AUDIT)).toMatchInlineSnapshot();
});

test('an open request, with a note', async () => {
  expect(await screenAfter('G;the last write<enter><enter>', AUDIT)).toMatchInlineSnapshot();
});

test('the export prompt', async () => {
  expect(await screenAfter('fx')).toMatchInlineSnapshot();
});
