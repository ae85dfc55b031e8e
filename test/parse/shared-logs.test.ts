import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from '../support/parse';
import { hasSharedLogs, SHARED_LOGS } from '../support/shared';
import { figuresOf } from './figures';

const read = (...path) => readFileSync(join(SHARED_LOGS, ...path));
const expected = (...path) => (hasSharedLogs ? JSON.parse(read(...path, 'expect.json')) : []);

describe.skipIf(!hasSharedLogs)('real logs with known answers', () => {
  test('five boots of one cluster give their figures', () => {
    for (const { file, flattened, ...figures } of expected('seeds')) {
      const { store, notices } = parse(read('seeds', file));

      expect(figuresOf(store), file).toEqual(figures);
      expect(notices.map((notice) => notice.label)).toEqual(flattened ? ['line breaks restored'] : []);
    }
  });
});
