import { NO_FIELDS } from '../../model/fields';
import type { Format } from './format';

const START = /^(?:panic: |fatal error: |SIG[A-Z]{3,4}: [a-z/ -]+(?:$|PC=))/;

/** What the Go runtime prints as a program dies, with all the stacks that follow. It has no time of its own. */
export const crash: Format = {
  name: 'crash',
  examples: ['panic: runtime error: index out of range [3]', 'fatal error: concurrent map writes', 'SIGQUIT: quit'],
  lead: /[pfS]/,
  isMultiline: true,
  starts: (line) => START.test(line.split('\n', 1)[0]!),
  index(event) {
    event.severity = 'fatal';
  },
  decode: (text) => ({ message: text, fields: NO_FIELDS }),
};
