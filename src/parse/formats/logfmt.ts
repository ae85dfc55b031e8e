import { readPairs } from '../syntax/pairs';
import type { Format } from './format';
import { decodeStructured, indexStructured, readStructured, type Structured } from './structured';

const START = /^(?:(?:time|ts|t)=(?:"[^"]{1,50}"|\S{1,50}) (?:\w{1,20}=\S{1,99} )?)?(?:level|lvl)=\w+ /;

const read = (text: string): Structured => readStructured(readPairs(text).fields);

/** logrus, as in k3s, rke2 and containerd, and other `key=value` loggers. */
export const logfmt: Format = {
  name: 'logfmt',
  examples: [
    'time="2026-05-09T16:49:05Z" level=warning msg="Slow SQL (total time: 2.2s)"',
    'level=error ts=2026-05-09T16:49:05.636Z caller=main.go:12 msg="scrape failed"',
  ],
  lead: /[tl]/,
  isFallback: true,
  isDistinctive: true,
  starts: (line) => START.test(line),
  index: (event, reading) => indexStructured(event, read(event.text), reading),
  decode: (text) => decodeStructured(read(text), text),
};
