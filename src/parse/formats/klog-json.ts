import type { ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import type { ParseContext } from '../context';
import { indexUsualAccessIn, JSON_ACCESS } from '../fast/usual-access';
import { MAY_HAVE_PHRASE } from '../kubernetes/subject';
import { closingQuote } from '../syntax/pairs';
import { stampOfValue } from '../time/stamp';
import { describeAccess, indexAccessFields } from './access-line';
import type { Format } from './format';
import { readJsonRecord, decodeStructured, indexHeading, indexStructured, TELLING_KEYS } from './structured';
import { decodeTrace, indexTrace, idOfTraceHeader } from './trace';

const START = /^\{(?:"logger": ?"[^"]{0,200}", ?)?"ts": ?\d/;

const USUAL_HEADING =
  /^\{"ts":(\d+(?:\.\d+)?),"caller":"(?:[\w.-]+\/)?([\w.-]+):(\d\d?\d?\d?\d?)","msg":(?="(?!Trace))/;
const VERBOSITY = /,"v":\d+(?:,|\}$)/y;
const TELLING_KEY = new RegExp(`"(?:${TELLING_KEYS.join('|')})":`, 'g');

/** What Kubernetes components write with `--logging-format=json`. */
export const klogJson: Format = {
  name: 'klog-json',
  examples: ['{"ts":1778345345636.842,"caller":"app/server.go:148","msg":"Version: v1.31.2","v":0}'],
  lead: /\{/,
  isDistinctive: true,
  starts: (line) => START.test(line),

  index(event, context) {
    if (indexUsual(event, context)) return;
    const record = readJsonRecord(event.text);
    const { message = '', fields } = record;
    if (idOfTraceHeader(message, 0) !== undefined) {
      indexHeading(event, record, context);
      indexTrace(event, message, context);
    } else if (message === 'HTTP' && fields.has('URI')) {
      indexHeading(event, record, context);
      indexAccessFields(event, fields);
    } else {
      indexStructured(event, record, context);
      const isKlog = record.level === undefined && (record.caller !== undefined || fields.has('err'));
      if (isKlog && /\}\s*$/.test(event.text.slice(-8)) && isError(fields)) event.severity = 'error';
    }
  },

  decode(text, { isTrace, isRequest }) {
    const record = readJsonRecord(text);
    if (isTrace) return decodeTrace(record.message ?? '');
    return isRequest ? describeAccess('HTTP', record.fields) : decodeStructured(record, text);
  },
};

/** There is no level: an error has no verbosity, or through Kubernetes 1.22 has `err` before it. */
function isError(fields: Fields): boolean {
  const keys = [...fields.keys()];
  return !fields.has('v') || (fields.get('v') === '0' && keys.slice(0, keys.indexOf('v')).includes('err'));
}

/** Access lines, and info records that name no resource, are most of a log. They are read without parsing their JSON. */
function indexUsual(event: ParsedEvent, { clock }: ParseContext): boolean {
  const { text } = event;
  const heading = USUAL_HEADING.exec(text);
  if (!heading) return false;
  const message = heading[0].length;
  VERBOSITY.lastIndex = closingQuote(text, message) + 1;
  if (!VERBOSITY.test(text)) return false;
  const keys = VERBOSITY.lastIndex;
  TELLING_KEY.lastIndex = keys;
  const isRead = text.startsWith('"HTTP"', message)
    ? indexUsualAccessIn(event, keys, JSON_ACCESS)
    : !TELLING_KEY.test(text) && !MAY_HAVE_PHRASE.test(text);
  if (!isRead) return false;
  event.time = clock.resolve(stampOfValue(Number(heading[1])));
  event.source = heading[2]!;
  event.line = Number(heading[3]);
  return true;
}
