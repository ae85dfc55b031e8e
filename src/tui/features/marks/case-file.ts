import { UserError } from '../../../model/errors';
import type { Notice } from '../../../model/notice';
import type { Row } from '../../../model/rows';
import type { Selection } from '../../../query/searcher';
import type { CaseFile } from '../../../settings/case-file';
import { locateMarks, markOf, type Mark } from '../../../settings/marks';
import { plural } from '../../../text/numbers';
import type { Context, Job, Watcher } from '../../scene';
import { refuse, type Change } from '../../state';
import { ownWords } from '../export/state';
import { HIDE_CONFIGURED, keptQuery, selectionJob, withoutTerm } from '../search/state';

const LOST_MARKS_SHOWN = 50;

export const locateMarksJob: Job<{ found: Map<Row, Mark>; lost: Mark[] }> = ({ launch: { caseFile }, load, store }) =>
  caseFile && load.state !== 'loading'
    ? { key: '', source: caseFile, run: () => locateMarks(store.snapshot(), caseFile.contents.marks) }
    : undefined;

/** The case file's marks whose events are not in the log. They are kept, and go into notes. */
export const lostMarks = ({ results }: Context): readonly Mark[] => results.of(locateMarksJob).value?.lost ?? [];

export function lostMarkNotices(context: Context): Notice[] {
  const marks = lostMarks(context);
  if (marks.length === 0) return [];
  const lines = marks
    .slice(0, LOST_MARKS_SHOWN)
    .map(
      ({ input, inputLine, excerpt, note }) =>
        `${input}, line ${inputLine}: ${excerpt}${note ? `\nNote: ${note}` : ''}`,
    );
  const text = ['Their events are not in the log. They stay in the case file.', ...lines].join('\n\n');
  return [{ kind: 'marks-lost', label: `${plural(marks.length, 'mark')} not found`, text }];
}

/** Brings the case file's marks into the state once they are found, and saves it after each change. */
export function watchCaseFile(caseFile: CaseFile): Watcher {
  /** Made while the event is there to describe: a followed log can drop it later. */
  const described = new Map<Row, Mark>();
  const unlocated = caseFile.contents.marks;
  let saved: readonly unknown[] = [];
  let settled: Selection | undefined;
  let hasBroughtIn = false;
  let hasFailed = false;

  return (context) => {
    const { state, store, results, workspace } = context;
    const located = results.of(locateMarksJob).value;
    if (located && !hasBroughtIn) {
      hasBroughtIn = true;
      for (const [row, mark] of located.found) described.set(row, mark);
      const marks = new Map([
        ...Array.from(located.found, ([row, { note = '' }]) => [row, note] as const),
        ...state.marks,
      ]);
      const gone = `${plural(located.lost.length, 'mark')} of the case file could not be found in the log. i lists them.`;
      return { marks, ...(located.lost.length > 0 && refuse(gone)) };
    }

    // Commands correct no spelling, and a colleague has other named queries.
    const selection = results.of(selectionJob).value;
    if (selection?.text === keptQuery(state)) settled = selection;
    const typed =
      settled?.text === keptQuery(state) ? settled.explicitText : workspace.searcher.expand(keptQuery(state));
    // What the configuration hides is its user's choice, and no part of the case.
    const query = withoutTerm(typed, workspace.searcher.expand(HIDE_CONFIGURED));
    // These are saved when the export prompt closes, and not at each letter.
    const { title, conclusion } = state.prompt?.name === 'export' ? caseFile.contents : ownWords(context);
    const now = [query, state.pinned, state.marks, title, conclusion];
    if (now.every((value, index) => value === saved[index])) return undefined;
    saved = now;
    for (const row of state.marks.keys())
      if (row >= store.firstRow && !described.has(row)) described.set(row, markOf(store, row));
    const found = [...state.marks]
      .filter(([row]) => described.has(row))
      .sort(([a], [b]) => a - b)
      .map(([row, note]) => ({ ...described.get(row)!, note: note || undefined }));
    const marks = [...found, ...(located?.lost ?? unlocated)];
    const save = async (): Promise<Change> => {
      try {
        await caseFile.update({ title, conclusion, query, ...state.pinned, marks });
        const change = hasFailed ? { exitMessage: undefined, message: { text: 'The case file is saved.' } } : {};
        hasFailed = false;
        return change;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        hasFailed = true;
        const message = { text: `The case file was not saved. ${error.message}`, isProblem: true };
        return { message, exitMessage: message, savedMarks: undefined };
      }
    };
    return { savedMarks: state.marks, effect: (shell) => shell.applyLater(save()) };
  };
}
