import { expect, test } from 'vitest';
import { explore, logFile } from '../support/explorer';
import { sample } from '../support/shared';

const incident = (options = {}) => explore(sample('incident.log'), options);
const listedCount = (screen) => Number(/EVENTS (\d+) of/.exec(screen)[1]);

test('the first screen says what went wrong, and makes room once a filter is set', async () => {
  const { screen, press } = await incident();

  expect(screen()).toMatch(/INCIDENTS[^]*policy\.shop\.example\.com[^]*EVENTS/);
  expect(await press('Z')).toContain('INCIDENTS');
  expect(await press('v')).not.toContain('INCIDENTS');
});

test('the cursor starts on the evidence of the first incident, unless a key came first', async () => {
  const [waited, hurried] = [await incident(), await incident({ typedAtOnce: 'j' })];

  expect(waited.cursorLine()).toMatch(/10:00:[0-4]\d/);
  expect(hurried.cursorLine()).toContain('Version: v1.29.4');
});

test('"nothing wrong" comes with what was read, even on a small screen', async () => {
  const { screen, press } = await explore(sample('healthy.log'));

  expect(screen()).toMatch(/Nothing wrong was found[^]*Read: apiserver 1\.29/);
  expect(await press('f')).toMatch(/Nothing wrong was found[^]*Read: apiserver 1\.29/);
});

test('text that is no log is not called healthy', async () => {
  expect((await explore(logFile('dear diary\n'))).screen()).toContain('No log record was recognised');
});

test.each(['f', 'fjj'])(
  'Enter on the incident at %s lists as many events as it promised, and Esc comes back',
  async (keys) => {
    const { press, query, cursorLine } = await incident();

    const promised = Number(/Evidence: (\d+) event/.exec(await press(keys))[1]);
    const line = cursorLine();

    expect(listedCount(await press('<enter>'))).toBe(promised);
    await press('<escape>');
    expect([cursorLine(), query()]).toEqual([line, '']);
  },
);

test('o puts the incidents in order of time', async () => {
  const times = (await (await incident({ rows: 80 })).press('fo')).match(/(?<=^.[EWI] [a-z -]+)\d\d:\d\d:\d\d/gm);

  expect(times.length).toBeGreaterThan(3);
  expect(times).toEqual(times.toSorted());
});

test("an incident's details are paged through to their end", async () => {
  const { press } = await incident({ rows: 8 });

  let pages = await press('f');
  expect(pages).toMatch(/Space shows \d+ more lines/);
  for (let page = 0; page < 8; page++) pages += await press(' ');

  expect(pages).toMatch(/Next: [^]*Evidence: /);
});

test('incidents have their dates in a log of several days', async () => {
  const fatal = (day) => `F03${day} 10:00:01.000000       1 server.go:10] giving up on day ${day}\n`;

  expect((await explore(logFile(fatal('01') + fatal('03')))).screen()).toMatch(
    /INCIDENTS.*\n F? ?[EF] .*Mar 0[13] 10:00:01/,
  );
});

test('the focused pane gets the height', async () => {
  const screen = await (await incident()).press('2');

  expect(screen.match(/^.\S+\.go +\d+\|/gm).length).toBeGreaterThanOrEqual(12);
});

test('patterns can be opened, excluded and listed rarest first', async () => {
  const { press } = await incident({ query: 'severity:warning' });

  const [, count] = /^>\s*(\d+) .*Skipping API/m.exec(await press('p'));
  expect(listedCount(await press('<enter>'))).toBe(Number(count));
  expect(await press('<escape>!')).not.toContain('Skipping API');
  expect(await press('o')).toMatch(/rarest first[^]*^> +1 /m);
});

test('z folds a run into one row with its count', async () => {
  const { press } = await incident({ query: '"Skipping API"' });

  const screen = await press('z');

  expect(screen).toContain(`x${listedCount(screen)} Skipping API`);
  expect(screen.match(/ W x\d+ /g)).toHaveLength(1);
});

test('z folds two messages that take turns into two rows', async () => {
  const { press } = await incident({ query: 'defaults.shop.example.com' });

  expect((await press('z')).match(/ [WE] x\d+/g)).toEqual([' W x19', ' E x19']);
});

test('requests are grouped, say that traces are only the slow tail, and open to their events', async () => {
  const { press } = await incident();

  const screen = await press('a');
  const [, count] = /^>\S+ +(\d+) /m.exec(screen);

  expect(screen).toMatch(/slow/);
  expect(screen).not.toContain('errors');
  expect(listedCount(await press('<enter>'))).toBe(Number(count));
  expect(await press('<escape>b')).toContain('by verb');
});

test('a stretch of the timeline becomes the window, and - twice undoes that', async () => {
  const { press, query } = await incident();

  const zoomed = await press('5LL L<enter>');
  expect(query()).toMatch(/^since:10:00:\d\d until:10:00:\d\d$/);
  expect(listedCount(zoomed)).toBeLessThan(100);

  expect(await press('-')).toMatch(/TIME .*\[.*\]/);
  expect(listedCount(await press('-'))).toBe(349);
});

test('against a baseline, d lists what is new and the list marks it', async () => {
  const { press } = await incident({ baseline: sample('healthy.log'), columns: 140 });

  expect(await press('d')).toMatch(/new +0 +\d+ +[EW] .*shop\.example\.com/);
  expect(await press('<escape>/"Skipping API"<enter>')).not.toContain('new Skipping');
  expect(await press('U/"failing closed"<enter>')).toContain('new Failed calling webhook');
});

test('without a baseline, d says how to give one', async () => {
  expect(await (await incident()).press('d')).toContain('--baseline');
});
