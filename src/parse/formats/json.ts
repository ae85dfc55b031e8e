import { fieldsOfObject, parseObject } from '../syntax/json';
import type { Format } from './format';
import { decodeStructured, indexStructured, readStructured, type Structured } from './structured';

const TELLING_KEY = /[{,] ?"(?:level|severity|lvl|ts|time|@?timestamp|msg|message)": ?["\d]/;
/** Enough of a line that was cut short to place and rank it. */
const LEADING_PAIR = /[{,] ?"([\w@-]{1,30})": ?(?:"([^"]{0,500})"|([\d.]{1,30})(?=[,}]))/y;

/** One object to a line, with the keys that most loggers use. */
export const json: Format = {
  name: 'json',
  examples: [
    '{"level":"warn","ts":"2026-05-09T16:49:05.636100Z","caller":"wal/wal.go:805","msg":"slow fdatasync","took":"1.2s"}',
    '{"time": 1778345345636, "level": 50, "msg": "payment failed"}',
  ],
  lead: /\{/,
  isFallback: true,
  isDistinctive: true,
  starts: (line) => line.startsWith('{"') && TELLING_KEY.test(line),
  index: (event, reading) => indexStructured(event, readJsonRecord(event.text), reading),
  decode: (text) => decodeStructured(readJsonRecord(text), text),
};

export function readJsonRecord(text: string): Structured {
  const lineEnd = text.indexOf('\n');
  const object = parseObject(lineEnd < 0 ? text : text.slice(0, lineEnd));
  return readStructured(object ? fieldsOfObject(object) : leadingPairs(text));
}

function leadingPairs(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  LEADING_PAIR.lastIndex = 0;
  for (let pair; (pair = LEADING_PAIR.exec(text)) && !pair[0].endsWith('\\"');)
    fields.set(pair[1]!, pair[2] ?? pair[3]!);
  return fields;
}
