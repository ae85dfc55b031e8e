import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMPTS, VIEWS } from '../../src/tui/features';
import { KEY_SECTIONS } from '../../src/tui/shell/keymap';
import { keyLabels } from '../../src/tui/widgets/text';

const everywhere = KEY_SECTIONS.slice(0, 3).flatMap(({ bindings }) => bindings);
const groups = [everywhere, ...[...VIEWS.flatMap(({ areas }) => areas), ...PROMPTS].map(({ keys }) => keys)];

test('no group of keys binds a key twice', () => {
  for (const bindings of groups) {
    const keys = bindings.flatMap(({ keys }) => keys);
    expect(keys).toEqual([...new Set(keys)]);
  }
});

test('no action needs a key that screen, tmux or flow control takes', () => {
  const bindings = [...groups.flat(), ...KEY_SECTIONS.flatMap(({ bindings }) => bindings)];

  expect(bindings.filter(({ keys }) => keys.every((key) => /^ctrl-[absq]$/.test(key)))).toEqual([]);
});

test('the manual lists the keys that the program has (vitest -u rewrites it)', async () => {
  const path = new URL('../../docs/keys.md', import.meta.url);
  const introduction = readFileSync(path, 'utf8').split('\n## ')[0];
  const tables = KEY_SECTIONS.map(({ title, bindings }) => {
    const rows = bindings.map((binding) => `| \`${keyLabels(binding).join('` `')}\` | ${binding.description} |`);
    return [`## ${title}`, '', '| Keys | Action |', '|---|---|', ...rows, ''].join('\n');
  });

  await expect([introduction, ...tables].join('\n')).toMatchFileSnapshot(path.pathname);
});
