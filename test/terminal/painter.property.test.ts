import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fitLine, toAnsi } from '../../src/text/styled';
import { Painter } from '../../src/terminal/painter';
import { cellsOf, cellsOfFrame, emulator, feed } from '../support/screens';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 600) };
const [COLUMNS, ROWS, SIDE] = [40, 12, 8];

const style = fc.record(
  {
    color: fc.constantFrom('red', 'cyan'),
    bold: fc.boolean(),
    dim: fc.boolean(),
    underline: fc.boolean(),
    inverse: fc.boolean(),
  },
  { requiredKeys: [] },
);
const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 4, maxLength: 14 });
const text = fc.oneof(
  { weight: 12, arbitrary: textOf('a', 'b', 'c', 'd', ' ', '   ', '│', 'é') },
  { weight: 1, arbitrary: textOf('a', ' ', '界', 'e\u0301', 'ж') },
);
const lines = (count) =>
  fc.array(fc.array(fc.record({ text, style: fc.option(style, { freq: 2, nil: undefined }) }), { maxLength: 4 }), {
    minLength: count,
    maxLength: count,
  });

test('after any frames, the screen is as if only the last had been drawn', async () => {
  let scrolls = 0;
  const offsets = fc.array(fc.nat(8), { minLength: 2, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(lines(ROWS), lines(ROWS + 8), fc.nat(3), offsets, async (side, list, margin, offsets) => {
      const painter = new Painter(COLUMNS, ROWS, { color: true, unicode: true });
      const terminal = emulator(COLUMNS, ROWS);
      for (const offset of offsets) {
        const frame = side
          .map((line, y) => {
            const row = list[y < margin || y >= ROWS - margin ? y : y + offset];
            return toAnsi([...fitLine(line, SIDE, '~'), ...fitLine(row, COLUMNS - SIDE, '~')], true);
          })
          .join('\n');
        const output = painter.paint(frame);
        if (/\x1b[DM]/.test(output)) scrolls++;
        await feed(terminal, output);

        expect(JSON.stringify(cellsOf(terminal))).toBe(JSON.stringify(await cellsOfFrame(frame, COLUMNS, ROWS)));
      }
    }),
    // Each run starts several emulators.
    { ...RUNS, numRuns: Math.max(60, Math.ceil(RUNS.numRuns / 10)) },
  );
  expect(scrolls).toBeGreaterThan(0);
});

test('nothing in a frame can act on the terminal', () => {
  const hostile = fc.constantFrom(
    ...[
      '\x1b',
      '\x1b[',
      '\x1b[2J',
      '\x1b[8m',
      '\x1b[6n',
      '\x1b]52;c;',
      '\x1bP',
      '\x9b',
      '\x07',
      '\r',
      '\n',
      '\b',
      '\0',
    ],
    ...['\x0e', '\x7f', '\u202e', '\u200b', '\u2028', '\ud83d', '\u0301', '界'],
  );
  const frame = fc.string({ unit: fc.oneof(hostile, fc.string({ unit: 'binary' })), size: 'medium' });
  const ownSequences = /\x1b(?:\[[\d;]*[CHKr]|\[(?:(?:[01247]|3[0-7]);?)*m|[DEM])/g;

  fc.assert(
    fc.property(fc.array(frame), fc.boolean(), (frames, unicode) => {
      const painter = new Painter(COLUMNS, ROWS, { color: true, unicode });
      const output = frames.map((frame) => painter.paint(frame)).join('');
      const shown = output.replaceAll('\x1b[H\x1b[J', '').replace(ownSequences, '');

      expect(shown).not.toMatch(unicode ? /[\p{Cc}\p{Cs}\p{Bidi_Control}\u200b\u2028]/u : /[^ -~]/);
    }),
    RUNS,
  );
});
