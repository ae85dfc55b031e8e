import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { includeTraces } from '../../query/edit';
import type { Workspace } from '../../workspace/workspace';

/** Some events, and the query with which a command selects the same ones. */
export interface Slice {
  readonly rows: Rows;
  readonly query: string | undefined;
}

export interface ExportPlan {
  readonly slice: Slice;
  /** Traces are all `info`, so a severity filter hides them. This is the slice with them put back. */
  readonly withTraces: Slice;
}

export function* planExport({ searcher }: Workspace, query: string): Task<ExportPlan> {
  const plain = yield* searcher.select(query);
  const wider = yield* searcher.select(includeTraces(query));
  return {
    slice: { rows: plain.rows, query: plain.explicitText },
    withTraces: { rows: wider.rows, query: wider.explicitText },
  };
}
