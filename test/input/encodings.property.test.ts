import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileOf, klog, klogLine, loaded, noticesOf, pipeOf, rawOf } from '../support/inputs';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 40) };

const ENCODERS = {
  utf8: (text) => Buffer.from(text),
  utf16le: (text) => Buffer.from(text, 'utf16le'),
  utf16be: (text) => Buffer.from(text, 'utf16le').swap16(),
};

// U+0A0A and U+010A hold a newline's byte in UTF-16.
const message = fc.string({ unit: fc.constantFrom('a', 'µ', '界', '🙂', '\u0a0a', '\u010a'), maxLength: 30 });
const log = fc
  .array(message, { minLength: 1, maxLength: 4 })
  .map((messages) => messages.map((text, n) => `${klogLine(n).trim()}${text}\n`).join(''));

test.each(Object.keys(ENCODERS))('%s with a byte order mark, cut anywhere, gives the same log', async (encoding) => {
  await fc.assert(
    fc.asyncProperty(log, fc.integer({ min: 1, max: 200 }), async (text, size) => {
      const stdin = pipeOf(ENCODERS[encoding](`\ufeff${text}`), size);

      expect(Buffer.from(rawOf((await loaded({ inputs: ['-'], stdin })).store), 'latin1').toString()).toBe(text);
    }),
    RUNS,
  );
});

test.each(['utf16le', 'utf16be'])('%s with no mark is refused with its cause and iconv', async (encoding) => {
  const bytes = ENCODERS[encoding](klog(0, 9));
  const message = /zero bytes.*UTF-16 with no byte order mark.*iconv/;

  await expect(loaded({ inputs: [fileOf(bytes)] })).rejects.toThrow(message);
  await expect(loaded({ inputs: ['-'], stdin: pipeOf(bytes, 20) })).rejects.toThrow(message);
});

test('UTF-16 that was appended to a long log in UTF-8 gets a notice', async () => {
  const load = await loaded({
    inputs: [fileOf(Buffer.concat([Buffer.from(klog(0, 99)), ENCODERS.utf16le(klog(0, 9))]))],
  });

  expect(noticesOf(load)[0].text).toMatch(/Part of .*apiserver\.log is UTF-16.*iconv/);
});
