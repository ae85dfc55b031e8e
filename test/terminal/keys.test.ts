import { expect, test } from 'vitest';
import { decodeKeys } from '../../src/terminal/keys';

const namesOf = (input) =>
  decodeKeys(input, true)
    .keys.map(({ name }) => name)
    .join(' ');

test.each([
  ['a burst is one key after another', 'jj\x1b[Bab\r\x7f\x7f\x03', 'j j down a b enter backspace backspace ctrl-c'],
  ['xterm', '\x1b[A\x1b[D\x1b[H\x1b[F\x1b[5~\x1b[6~\x1b[3~\x1b[Z', 'up left home end pageup pagedown delete shift-tab'],
  ['application mode', '\x1bOA\x1bOC\x1bOH\x1bOF\x1bOM', 'up right home end enter'],
  ['PuTTY, screen and the Linux console', '\x1b[1~\x1b[4~\b\r\n', 'home end backspace enter'],
  ['rxvt', '\x1b[7~\x1b[8~', 'home end'],
  ['modifiers are ignored', '\x1b[1;5C\x1b[5;2~', 'right pageup'],
  ['function keys type nothing', '\x1bOP\x1b[15~\x1b[[A\x1b[11~j', 'j'],
  ['reports type nothing', '\x1b[0n\x1b[12;40R\x1b[?62;c\x1b[I\x1b]11;rgb:0/0/0\x07\x1bP>|tmux\x1b\\j', 'j'],
  ['Esc and the key after it are two keys', '\x1bj\x1b\x1b\x1b[B', 'escape j escape escape down'],
  ['brackets typed after Esc are keys', '\x1b[j\x1b]x\x1b[\x1b[0n', 'escape [ j escape ] x escape ['],
  ['characters beyond ASCII are whole', 'é界🙂 ', 'é 界 🙂 space'],
  ['invisible characters and invalid bytes type nothing', '\x00\x9b\u202e\ufffdj', 'j'],
])('%s', (_, input, names) => {
  expect(namesOf(input)).toBe(names);
});

test('only characters, space and paste type text', () => {
  expect(decodeKeys('a \t\r').keys.map(({ text }) => text)).toEqual(['a', ' ', undefined, undefined]);
});

test('a paste is one line of text, whatever keys it spells', () => {
  const { keys, replies } = decodeKeys('\x1b[200~q\x03\r\nx\ty\x1b[0n\u202e界\n\x1b[201~j');

  expect(keys).toEqual([
    { name: 'paste', text: 'q x y界' },
    { name: 'j', text: 'j' },
  ]);
  expect(replies).toBe(1);
});

test.each(['\x1b', '\x1b[', '\x1b[1;5', '\x1bO', '\x1b]11;rgb\x1b', '\x1b[200~half'])('%j is held back', (start) => {
  expect(decodeKeys(`j${start}`)).toEqual({ keys: [{ name: 'j', text: 'j' }], replies: 0, rest: start });
});
