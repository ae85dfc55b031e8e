import type { RecordFormat } from './format';

export const raw: RecordFormat = {
  name: 'raw',
  extensions: ['.log'],
  description: "the input's own bytes",
  record: (store, row) => store.raw(row),
};
