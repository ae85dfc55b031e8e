import type { Row } from '../bench';
import { awkwardRow } from './awkward';
import { bytesRow, findingsRow, firstScreenRow, heapRow, memoryRow } from './explorer';
import { keysRow } from './keys';
import { regexRow, toggleRow, typoRow, wordRow } from './search';
import { formsRow, growthRow, summaryRow } from './summary';

export const ROWS: readonly Row[] = [
  firstScreenRow,
  findingsRow,
  summaryRow,
  formsRow,
  growthRow,
  awkwardRow,
  memoryRow,
  wordRow,
  regexRow,
  typoRow,
  toggleRow,
  keysRow,
  bytesRow,
  heapRow,
];
