import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/inputs';
import { ctrl, launch } from '../support/pty';
import { hasSharedLogs, SHARED_LOGS } from '../support/shared';

// The tasks whose keystrokes the manual counts. Each must show its answer after exactly these keys.

describe.skipIf(!hasSharedLogs)('on the seed logs', () => {
  const seed = (index) =>
    join(SHARED_LOGS, 'seeds', JSON.parse(readFileSync(join(SHARED_LOGS, 'seeds/expect.json'), 'utf8'))[index].file);

  async function answer(args, keys, wanted, cwd?) {
    const session = await launch(args, { cwd });
    await session.waitFor(/FINDINGS.*\n [EW] /);
    session.press(keys);
    return session.waitFor(wanted);
  }

  test.each([
    ['only errors', 'vv', /EVENTS 4 of 200/],
    ['the noisiest source file', '', /SOURCE.*\n handler\.go +58/],
    ['everything about leases', '3\r', /EVENTS 15 of 200/],
    ['the slowest request, and where its time went', 's\r', /Patch +2162 [^]*Txn call completed +2149 /],
    ['etcd or a webhook, and when', '', /(etcd slow 16:49:\d\d[^]*){3}webhook +16:49:43.*topology\.webhook/],
    ['a misspelt word', '/webhok', /Failed calling webhook[^]*webhok → webhook/],
    ['a log that lost its line breaks', '', /line breaks restored[^]*error +4[^]*warning +33/],
    ['one audit id', 't*', /\/ audit:[\da-f-]{36}/],
  ])('%s', async (_task, keys, wanted) => {
    expect(await answer([seed(0)], keys, wanted)).toMatch(wanted);
  });

  test('what is new since a good run', async () => {
    const screen = await answer([seed(4), '--baseline', seed(1)], 'd', /›new/);

    expect(screen).toMatch(/›new +0 +16 E .*prometheusrulemutate/);
  });

  test("a window's warnings, errors and whole traces", async () => {
    const folder = scratchFolder();

    await answer([seed(0)], `/since:16:49:30 until:16:49:45\rvx${ctrl('t')}\r`, /Wrote 9 events to (\S+)/, folder);

    const written = readFileSync(join(folder, `${/\w+(?=\.txt)/.exec(seed(0))[0]}-slice.log`), 'utf8');
    expect([/^W/gm, /^E/gm, / END$/gm].map((kind) => written.match(kind).length)).toEqual([1, 1, 7]);
  });
});
