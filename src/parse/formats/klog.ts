import { decodeUtf8 } from '../../model/byte-string';
import type { EventDetails, ParsedEvent, Traits } from '../../model/event';
import { NO_FIELDS, type Fields } from '../../model/fields';
import type { Severity } from '../../model/severity';
import type { Micros } from '../../model/time';
import type { ParseContext } from '../context';
import type { Subject } from '../kubernetes/request';
import { mayNameSubject, subjectOfFields, subjectOfPhrase } from '../kubernetes/subject';
import { closingQuote, unescapeText, readPairs } from '../syntax/pairs';
import type { Clock } from '../time/clock';
import { readClock, readStamp, twoDigits } from '../time/stamp';
import { decodeAccessLine, indexAccessLine } from './access-line';
import { type Format, describeMessage } from './format';
import { decodeTrace, indexTrace, idOfTraceHeader } from './trace';

/** `I0509 16:49:05.636100       1 server.go:148] `. C++ glog puts a year before the month. Counted loops are slow in V8. */
export const KLOG_HEADER = /[IWEF](?:\d\d\d\d)??[01]\d[0-3]\d \d\d:\d\d:\d\d\.\d+ +\d+ [^ \n\]:]+:\d+\]/y;

const SPACE = 0x20;
const SEVERITIES: Readonly<Record<string, Severity>> = { I: 'info', W: 'warning', E: 'error', F: 'fatal' };
const LOCATION = /^[^ ]+ [^ ]+ +\d+ (?:[^ :]*\/)?([^ :]*):(\d+)/;

export const klog: Format = {
  name: 'klog',
  examples: [
    'I0509 16:49:05.636100       1 server.go:148] Version: v1.29.4',
    'E0509 16:49:05.636100 4194301 filters/wrap.go:54] "Sync failed" err="no route" pod="shop/cart-0"',
    'W20260509 16:49:05.636100 139872 main.cc:12] disk almost full',
  ],
  lead: /[IWEF]/,
  isDistinctive: true,
  isMultiline: true,
  starts(line) {
    KLOG_HEADER.lastIndex = 0;
    return KLOG_HEADER.test(line);
  },
  traceId: (line) => idOfTraceHeader(line, messageStart(line)),

  index(event, context) {
    const { text } = event;
    const location = LOCATION.exec(text)!;
    event.severity = SEVERITIES[text[0]!]!;
    event.source = decodeUtf8(location[1]!);
    event.line = location[2]!.length <= 9 ? Number(location[2]) : 0;
    indexBody(event, messageStart(text), context);
    event.time = timeOf(text, context.clock);
  },

  decode: (text, traits) => decodeBody(text.slice(messageStart(text)), traits),
};

/** A klog record whose header a log store has moved into the keys of its entry. Only an envelope can know one. */
export const klogMessage: Format = {
  name: 'klog-message',
  examples: [],
  lead: /$^/,
  isMultiline: true,
  starts: () => false,
  traceId: (line) => idOfTraceHeader(line, 0),
  index: (event, context) => indexBody(event, 0, context),
  decode: decodeBody,
};

function indexBody(event: ParsedEvent, start: number, context: ParseContext): void {
  if (idOfTraceHeader(event.text, start) !== undefined) indexTrace(event, event.text.slice(start), context);
  else if (!indexAccessLine(event, start)) event.resource = subjectOf(event.text.slice(start))?.resource ?? '';
}

function decodeBody(body: string, { isTrace, isRequest }: Traits): EventDetails {
  if (isTrace) return decodeTrace(body);
  if (isRequest) return decodeAccessLine(body);
  const { message, fields } = readBody(body);
  return describeMessage(message, fields, subjectOfFields(fields) ?? subjectOfPhrase(body));
}

function messageStart(text: string): number {
  const end = text.indexOf(']') + 1;
  return text.charCodeAt(end) === SPACE ? end + 1 : end;
}

function timeOf(text: string, clock: Clock): Micros {
  if (text.charCodeAt(5) === SPACE) return clock.yearless(twoDigits(text, 1), twoDigits(text, 3), readClock(text, 6));
  return clock.resolve(readStamp(`${text.slice(1, 5)}-${text.slice(5, 7)}-${text.slice(7, 28)}`));
}

function subjectOf(body: string): Subject | undefined {
  const hasTellingKey = body.startsWith('"') && mayNameSubject(body);
  return (hasTellingKey ? subjectOfFields(readBody(body).fields) : undefined) ?? subjectOfPhrase(body);
}

/** A printf message may start with a quote too: it is structured only if pairs, or nothing, follow. */
function readBody(body: string): { message: string; fields: Fields } {
  const close = body.startsWith('"') ? closingQuote(body, 0) : -1;
  if (close > 0) {
    const { fields, rest } = readPairs(body, close + 1);
    if (rest === '' || rest.startsWith('\n')) return { message: unescapeText(body.slice(1, close)) + rest, fields };
  }
  return { message: body, fields: NO_FIELDS };
}
