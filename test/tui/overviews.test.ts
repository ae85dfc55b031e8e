import { expect, test } from 'vitest';
import { explore, logFile } from '../support/explorer';
import { sample } from '../support/shared';

const incident = (options = {}) => explore(sample('incident.log'), options);
const listedCount = (screen) => Number(/EVENTS (\d+) of/.exec(screen)[1]);

test('the first screen says what went wrong, and makes room once a filter is set', async () => {
  const { screen, press } = await incident();

  expect(screen()).toMatch(/FINDINGS[^]*policy\.shop\.example\.com[^]*EVENTS/);
  expect(await press('v')).not.toContain('FINDINGS');
});

test('a healthy log says that nothing was found', async () => {
  const { screen, press } = await explore(sample('healthy.log'));

  expect(screen()).toContain('Nothing was found');
  expect(await press('f')).toContain('-v=3');
});

test.each([
  ['v1.30.1', false],
  ['v1.31.0', true],
])('a silent log of %s is doubted: %s', async (version, isDoubted) => {
  const { screen } = await explore(logFile(`I0301 10:00:01.000000       1 server.go:10] Version: ${version}\n`));

  expect(screen().includes('No traces or access lines')).toBe(isDoubted);
});

test.each(['f', 'fjjjj'])(
  'Enter on the finding at %s lists as many events as it promised, and Esc comes back',
  async (keys) => {
    const { press, query, cursorLine } = await incident({ rows: 50 });

    const findings = await press(keys);
    const finding = cursorLine();
    const promised = Number(/Evidence, (\d+) event/.exec(findings)[1]);

    expect(listedCount(await press('<enter>'))).toBe(promised);
    await press('<escape>');
    expect(cursorLine()).toBe(finding);
    expect(query()).toBe('');
  },
);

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

  expect(await press('d')).toMatch(/new +0 +\d+ [EW] .*shop\.example\.com/);
  expect(await press('<escape>/"Skipping API"<enter>')).not.toContain('new Skipping');
  expect(await press('U/"failing closed"<enter>')).toContain('new Failed calling webhook');
});

test('without a baseline, d says how to give one', async () => {
  expect(await (await incident()).press('d')).toContain('--baseline');
});
