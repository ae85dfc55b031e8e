import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as limits from '../../src/input/limits';
import { formatCount } from '../../src/text/numbers';

const PAGE = readFileSync(new URL('../../docs/sources.md', import.meta.url), 'utf8');

/** The start of each limit's row, and how its value is written there. */
const ROWS = {
  MAX_ARCHIVE_MEMBERS: ['Members', formatCount],
  MAX_ARCHIVE_DEPTH: ['Depth', formatCount],
  MAX_EXPANSION: ['Expansion', (times) => `${times} times`],
  EXPANSION_FLOOR_BYTES: ['Expansion', (bytes) => `${bytes / 2 ** 20} MiB`],
  CONNECT_TIMEOUT_SECONDS: ['The wait', (seconds) => `${seconds} s`],
  MAX_JOURNAL_LINES: ['Entries', formatCount],
  DEFAULT_WINDOW_MINUTES: ["An index's window", (minutes) => `${minutes} minutes`],
  MAX_DOCUMENTS: ['Documents', formatCount],
  LATE_DOCUMENT_MINUTES: ['Delay', (minutes) => `${minutes} minutes`],
};

test.each(Object.entries(limits))('the page on sources states the value of %s', (name, value) => {
  const [start, format] = ROWS[name];

  expect(PAGE).toMatch(new RegExp(`^\\| ${start}[^|]*\\|[^|]* ${format(value)}(,? [^|]*)?\\|`, 'm'));
});
