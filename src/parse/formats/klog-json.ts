import type { Fields } from '../../model/fields';
import { parseObject } from '../syntax/json';
import { describeAccess, indexAccessFields } from './access-line';
import type { Format } from './format';
import { readJsonRecord, decodeStructured, indexHeading, indexStructured } from './structured';
import { decodeTrace, indexTrace, idOfTraceHeader } from './trace';

const START = /^\{(?:"logger": ?"[^"]{0,200}", ?)?"ts": ?\d/;
const MILLISECONDS = /, ?"ts": ?\d{13}\b/;

/** What Kubernetes components write with `--logging-format=json`. */
export const klogJson: Format = {
  name: 'klog-json',
  examples: ['{"ts":1778345345636.842,"caller":"app/server.go:148","msg":"Version: v1.31.2","v":0}'],
  lead: /\{/,
  isDistinctive: true,
  starts: (line) => START.test(line) || hasSortedKeys(line),

  index(event, context) {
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

/** As `jq -S` and some shippers leave it. */
function hasSortedKeys(line: string): boolean {
  const record = MILLISECONDS.test(line) ? parseObject(line) : undefined;
  return typeof record?.ts === 'number' && record.caller !== undefined && record.msg !== undefined && !record.level;
}

/** There is no level: an error has no verbosity, or through Kubernetes 1.22 has `err` before it. */
function isError(fields: Fields): boolean {
  const keys = [...fields.keys()];
  return !fields.has('v') || (fields.get('v') === '0' && keys.slice(0, keys.indexOf('v')).includes('err'));
}
