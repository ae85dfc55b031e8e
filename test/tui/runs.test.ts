import { expect, test } from 'vitest';
import { kloupe } from '../support/cli';
import { explore } from '../support/explorer';
import { folderOf } from '../support/inputs';
import { boot, failingWebhook, service } from '../support/runs';
import { sample } from '../support/shared';

test('the first screen says that the inputs are runs, and which is odd', async () => {
  const { screen } = await explore(sample('runs'));

  await expect.poll(screen).toMatch(/R compares these 4 runs of apiserver.*\n E Only in run-4: .*policy.shop/);
});

test("Enter on a cell shows that run's evidence, and a run that has none says why", async () => {
  const { press } = await explore(sample('runs'));

  expect(await press('R')).toMatch(/run-3 +>run-4\n[^]*DIFFERS\n>E .*policy.shop.* - +\? +- +>4\n/);
  expect(await press('<enter>')).toMatch(/EVENTS 4 of [^]*failing/);
  expect(await press('<escape>jh<enter>')).toContain('EVENTS 10 of');
  expect(await press('<escape>h<enter>')).toContain('before this step');
});

test('d compares a run with all the others', async () => {
  const { press } = await explore(sample('runs'));
  await press('R');
  const screen = await press('d');

  expect(screen).toMatch(/run-4.log against the other runs[^]*policy.shop.example.com/);
  expect(screen).not.toContain('defaults.shop');
  expect(await press('<enter>')).toContain('EVENTS 4 of');
});

test('a label that is cut keeps its subject', async () => {
  const log = boot({
    lines: [
      service(99, 'policy/gate'),
      failingWebhook('gate.example.com', 100, 3).replaceAll('10.0.0.7:443/', 'gate.policy.svc:443/'),
    ],
  });
  const folder = folderOf(Object.fromEntries([...'abcde'].map((name) => [`${name}.log`, log])));

  expect((await kloupe(['runs', folder])).stdout).toContain('while being installed');
  expect(await (await explore(folder)).press('R')).toContain('Failed open: gate.example.com');
});

test('R on one log says what it needs', async () => {
  expect(await (await explore(sample('healthy.log'))).press('R')).toContain('Two runs or more are needed');
});

const later = (log, hour) => log.replaceAll(' 10:', ` ${hour}:`);

test.each([
  ['boots that lie weeks apart', { 'a.log': boot(), 'b.log': boot({ day: '0601' }) }, true],
  [
    'two new clusters weeks apart',
    { 'a.log': boot({ isNewCluster: true }), 'b.log': boot({ isNewCluster: true, day: '0601' }) },
    true,
  ],
  [
    'new clusters side by side',
    { 'a.log': boot({ isNewCluster: true }), 'b.log': boot({ isNewCluster: true, seconds: 500 }) },
    false,
  ],
  ['replicas', { 'a.log': boot(), 'b.log': boot({ seconds: 500 }) }, false],
  ['a restart', { 'a.log': boot({ seconds: 3590 }), 'b.log': later(boot(), 11) }, false],
  [
    "a cluster's first start and a much later one",
    { 'a.log': boot({ isNewCluster: true }), 'b.log': boot({ day: '0601' }) },
    false,
  ],
  ['rotated files', { 'a.log.1': boot(), 'a.log': boot({ day: '0601' }) }, false],
])('whether %s are taken for runs', async (_, files, areRuns) => {
  const { screen } = await explore(folderOf(files), { year: 2026 });

  expect(screen().includes('R compares')).toBe(areRuns);
});
