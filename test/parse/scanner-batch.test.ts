import { expect, test } from 'vitest';
import { unwrap, Wrapping } from '../../src/model/batch';
import { LogParser } from '../../src/parse/log-parser';

const LINES = [
  'I0509 16:49:05.636100       1 a.go:1] one',
  '\tits second line',
  'E0509 16:49:06.000000       1 a.go:2] two',
];
const TEXTS = [`${LINES[0]}\n${LINES[1]}`, LINES[2]];

/** Each event's text, read back from the input as a store would read it from disk. */
function readBack(log, chunkBytes) {
  const input = Buffer.from(log);
  const parser = new LogParser({ input: 'a', modified: 2e15 }, () => undefined);
  const texts = [];
  const take = ({ count, offsets, lengths, wrappings }) => {
    for (let index = 0; index < count; index++) {
      const [start, wrapping, text] = [offsets[index], wrappings[index], Buffer.alloc(lengths[index])];
      if (Number.isNaN(start) || wrapping === Wrapping.Opaque) texts.push(undefined);
      else texts.push(text.toString('utf8', 0, unwrap(input, start, start + text.length, wrapping, text, 0)));
    }
  };
  for (let at = 0; at < input.length; at += chunkBytes) take(parser.write(input.subarray(at, at + chunkBytes)));
  take(parser.end());
  return texts;
}

test.each([
  ['plain', (line) => `${line}\n`],
  ['CRLF', (line) => `${line}\r\n`],
  ['CRI', (line) => `2026-05-09T16:49:05.6368Z stderr F ${line}\n`],
  ['prefixed', (line) => `[pod/api/server] 2026-05-09T16:49:05.6368Z ${line}\n`],
])('the text of a %s log can be read back by offset', (_, wrap) => {
  for (const chunkBytes of [7, 1000]) expect(readBack(LINES.map(wrap).join(''), chunkBytes)).toEqual(TEXTS);
});

test('text that cannot be read back is marked so', () => {
  const docker = LINES.map((line) =>
    JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: '2026-05-09T16:49:05Z' }),
  );
  const mingled = [`[pod/a/c] ${LINES[0]}`, `[pod/b/c] ${LINES[0]}`, `[pod/a/c] ${LINES[1]}`, `[pod/a/c] ${LINES[2]}`];

  expect(readBack(docker.join('\n'), 1000)).toEqual([undefined, undefined]);
  expect(readBack(mingled.join('\n'), 1000)).toEqual([undefined, undefined, LINES[2]]);
});
