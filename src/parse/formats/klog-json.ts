import type { ParsedEvent } from '../../model/event';
import type { Fields } from '../../model/fields';
import { stampOfValue } from '../syntax/stamp';
import { decodeTrace, indexTrace } from '../trace/trace-event';
import { idOfTraceHeader } from '../trace/trace-lines';
import { describeAccess, indexAccessFields, indexRequest } from './access-line';
import type { Format, Reading } from './format';
import { readJsonRecord } from './json';
import { decodeStructured, indexHeading, indexStructured } from './structured';

const START = /^\{(?:"logger": ?"[^"]{0,200}", ?)?"ts": ?\d/;
/** Nearly every line of a verbose log has this form, so it is read without parsing its JSON. */
const USUAL_ACCESS =
  /^\{"ts":([\d.]+),"caller":"httplog\/httplog\.go:(\d{1,9})","msg":"HTTP","v":\d,"verb":"([A-Z]+)","URI":"([^"\\]*)","latency":"([^"\\]*)"/;
const USUAL_END = /,"resp":\d\d\d\}$/y;

/** What Kubernetes components write with `--logging-format=json`. */
export const klogJson: Format = {
  name: 'klog-json',
  examples: ['{"ts":1778345345636.842,"caller":"app/server.go:148","msg":"Version: v1.31.2","v":0}'],
  lead: /\{/,
  isDistinctive: true,
  starts: (line) => START.test(line),

  index(event, reading) {
    if (indexUsualAccess(event, reading)) return;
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

function indexUsualAccess(event: ParsedEvent, { clock }: Reading): boolean {
  const { text } = event;
  USUAL_END.lastIndex = text.length - ',"resp":200}'.length;
  const usual = USUAL_END.test(text) && USUAL_ACCESS.exec(text);
  if (!usual) return false;
  event.time = clock.resolve(stampOfValue(Number(usual[1])));
  event.source = 'httplog.go';
  event.line = Number(usual[2]);
  indexRequest(event, usual[3]!, usual[4]!, usual[5]!, Number(text.slice(-4, -1)));
  return true;
}
