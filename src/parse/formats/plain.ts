import { NO_FIELDS } from '../../model/fields';
import { fieldsOfObject, parseObject } from '../syntax/json';
import { leadingSeverity } from '../syntax/levels';
import type { Format } from './format';

/** Lines without a time that are nonetheless no part of the record above them. */
const STANDS_ALONE =
  /^(?:Flag --\S+ has been deprecated|http2?: |message repeated \d+ times: |\[?(?:INFO|WARN|WARNING|ERRO|ERROR|FATA|FATAL)[\][ \t])/;

/** Also the format of any line that nothing else claims or continues. */
export const plain: Format = {
  name: 'plain',
  examples: [
    'Flag --insecure-port has been deprecated, This flag will be removed in a future version.',
    '[WARNING] Deprecated flag is set',
    'ERRO[0012] Failed to connect to proxy',
  ],
  lead: /[hmIWEF[]/,
  isFallback: true,
  starts: (line) => STANDS_ALONE.test(line),
  index(event) {
    event.severity = leadingSeverity(event.text) ?? 'info';
  },
  decode(text) {
    const object = text.startsWith('{') ? parseObject(text) : undefined;
    return { message: text, fields: object ? fieldsOfObject(object) : NO_FIELDS };
  },
};
