import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runToEnd } from '../../src/model/task';
import { createWorkspace } from '../../src/workspace/workspace';
import { storeOf } from '../support/parse';
import { sample } from '../support/shared';

const open = () => createWorkspace(storeOf(readFileSync(sample('incident.log'))));
const rowsIn = ({ searcher }, query) => [...runToEnd(searcher.select(query)).rows];

test('problems hold the evidence of every incident that matters, and noise holds none of it', () => {
  const workspace = open();
  const evidence = runToEnd(workspace.diagnose()).incidents.flatMap((it) =>
    it.severity === 'info' ? [] : [...it.evidence],
  );
  const others = rowsIn(workspace, 'severity>=error | status:5xx');

  expect(evidence.filter((row) => !others.includes(row))).not.toEqual([]);
  expect(new Set(rowsIn(workspace, 'is:problem'))).toEqual(new Set([...evidence, ...others]));
  expect(rowsIn(workspace, 'is:noise').filter((row) => evidence.includes(row))).toEqual([]);
});

test('callers share one diagnosis until the log changes, even if the first gives up', () => {
  const workspace = open();
  const abandoned = workspace.diagnose();
  abandoned.next();
  const diagnosis = runToEnd(workspace.diagnose());

  expect(runToEnd(abandoned)).toBe(diagnosis);
  workspace.store.correctTimes([], { kind: 'first-time', time: 0 });
  expect(runToEnd(workspace.diagnose())).not.toBe(diagnosis);
});

test('is:marked follows the marks', () => {
  const workspace = open();
  const marked = (rows) => (workspace.setMarks(rows), rowsIn(workspace, 'is:marked'));

  expect([marked([10, 2]), marked([3, 9]), marked([])]).toEqual([[2, 10], [3, 9], []]);
});
