import type { Fields } from '../../model/fields';
import { indexUsualAccessIn, JSON_ACCESS } from '../fast/usual-access';
import { stampOfValue } from '../syntax/stamp';
import { decodeTrace, indexTrace } from '../trace/trace-event';
import { idOfTraceHeader } from '../trace/trace-lines';
import { describeAccess, indexAccessFields } from './access-line';
import type { Format } from './format';
import { readJsonRecord } from './json';
import { decodeStructured, indexHeading, indexStructured } from './structured';

const START = /^\{(?:"logger": ?"[^"]{0,200}", ?)?"ts": ?\d/;

const BEFORE_ACCESS_KEYS = /^\{"ts":(\d+(?:\.\d+)?),"caller":"httplog\/httplog\.go:(\d\d\d?)","msg":"HTTP","v":\d,/;

/** What Kubernetes components write with `--logging-format=json`. */
export const klogJson: Format = {
  name: 'klog-json',
  examples: ['{"ts":1778345345636.842,"caller":"app/server.go:148","msg":"Version: v1.31.2","v":0}'],
  lead: /\{/,
  isDistinctive: true,
  starts: (line) => START.test(line),

  index(event, reading) {
    const access = BEFORE_ACCESS_KEYS.exec(event.text);
    if (access && indexUsualAccessIn(event, access[0].length, JSON_ACCESS)) {
      event.time = reading.clock.resolve(stampOfValue(Number(access[1])));
      event.source = 'httplog.go';
      event.line = Number(access[2]);
      return;
    }
    const record = readJsonRecord(event.text);
    const { message = '', fields } = record;
    if (idOfTraceHeader(message, 0) !== undefined) {
      indexHeading(event, record, reading);
      indexTrace(event, message, reading);
    } else if (message === 'HTTP' && fields.has('URI')) {
      indexHeading(event, record, reading);
      indexAccessFields(event, fields);
    } else {
      indexStructured(event, record, reading);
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
