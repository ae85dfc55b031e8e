import { NO_FIELDS } from '../../model/fields';
import type { Format } from './format';

/** Lines that Kubernetes programs print past their logger, which are no part of the record above them. */
const STANDS_ALONE = /^(?:Flag --\S+ has been deprecated|Log file created at: )/;

/** Also the format of any line that nothing else claims or continues. */
export const plain: Format = {
  name: 'plain',
  examples: ['Flag --insecure-port has been deprecated, This flag will be removed in a future version.'],
  starts: (line) => STANDS_ALONE.test(line),
  index() {},
  decode: (text) => ({ message: text, fields: NO_FIELDS }),
};
