import type { RecordFormat } from './format';

export const raw: RecordFormat = {
  name: 'raw',
  extensions: ['.log'],
  record: (store, row) => store.raw(row),
};
