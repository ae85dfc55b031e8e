import { homedir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isNote, type ExportFormat, type Format, type TableFormat } from '../../../export/formats/format';
import type { OwnWords } from '../../../export/note';
import { FileExistsError, writeExport } from '../../../export/write-file';
import { UserError } from '../../../model/errors';
import { includesRow, indexAtOrAfter } from '../../../model/rows';
import { runInTurns } from '../../../model/task';
import type { EventStore } from '../../../store/event-store';
import { escapeControls } from '../../../text/escape';
import { plural } from '../../../text/numbers';
import type { Load } from '../../../workspace/load';
import { matchingRows, type Exportable, type Scene } from '../../scene';
import { refuse, type Change, type Message, type Shell } from '../../state';
import { lostMarks } from '../marks/case-file';
import { sliceOf } from '../reports/state';
import {
  exportPath,
  exportState,
  focusField,
  formatOf,
  isWritingNote,
  markedRows,
  openExportPrompt,
  ownWords,
  planExport,
  subjectOf,
  WHOLE_SLICE,
} from './state';

/** Writes the file that the prompt describes, between keys, and says what the screen should show next. */
export async function runExport(scene: Scene, signal: AbortSignal): Promise<Change> {
  const { state, load, launch } = scene;
  const { redact = false } = exportState.get(state);
  const report = (message: Message): Change => ({ message, exitMessage: message });
  const failed = (why: string): Change => ({
    message: undefined,
    exitMessage: { text: `Nothing was exported. ${why}` },
  });
  const path = exportPath(scene).replace(/^~(?=\/)/, homedir());
  const chosen = subjectOf(scene);
  const format = formatOf(chosen, path);
  const own = isWritingNote(scene) ? ownWords(scene) : {};
  try {
    if (chosen === WHOLE_SLICE) await caughtUp(load, signal);
    const store = scene.store.snapshot();
    const subject = chosen === WHOLE_SLICE ? await wholeSlice(scene, store, signal) : chosen;
    await writeExport(path, paced(await chunksOf(scene, store, subject, format, redact, own)), {
      force: state.prompt!.name === 'replace',
      inputs: [
        ...load.paths,
        ...(launch.baseline?.paths ?? []),
        ...(launch.caseFile?.exists ? [launch.caseFile.path] : []),
      ],
      signal,
    });
    const query = 'rows' in subject ? subject.query : undefined;
    const caveat =
      load.state === 'done' || query === undefined ? '' : ' The log had not ended: later events are not in it.';
    const isRepeatable = query !== undefined && (launch.caseFile !== undefined || !/is:\S*marked/i.test(query));
    return {
      ...report({
        text: `Wrote ${isNote(format) && 'rows' in subject && !subject.incident ? 'a note on ' : ''}${describeWritten(subject)} to ${path} (${format.name}${redact ? ', redacted' : ''}).${caveat}`,
        command: isRepeatable ? launch.repeatCommand(query, path, redact, launch.caseFile ? {} : own) : undefined,
      }),
      ...(holdsAllMarks(scene, subject, format) && { savedMarks: state.marks }),
    };
  } catch (error) {
    if (signal.aborted) return report({ text: 'The export was cancelled. Nothing was written.' });
    if (error instanceof FileExistsError)
      return { ...failed('The file already exists.'), prompt: { ...state.prompt!, name: 'replace' } };
    if (!(error instanceof UserError)) throw error;
    return { ...failed(error.message), ...focusField(scene, 'path', { problem: error.message }) };
  }
}

async function wholeSlice({ state, workspace }: Scene, store: EventStore, signal: AbortSignal): Promise<Exportable> {
  const plan = await runInTurns(planExport(workspace, state.query), signal);
  const { rows, explicitText } = exportState.get(state).withTraces ? plan.withTraces : plan.plain;
  if (rows.length === 0) throw new UserError('No event matches the filter, so there is nothing to export.');
  return { ...WHOLE_SLICE, rows: rows.subarray(0, indexAtOrAfter(rows, store.endRow)), query: explicitText };
}

async function chunksOf(
  scene: Scene,
  store: EventStore,
  subject: Exportable,
  format: Format,
  redact: boolean,
  own?: OwnWords,
): Promise<Iterable<Buffer>> {
  const { state } = scene;
  // The formats and redaction are large, and the first screen does not wait for them.
  const { exportChunks, tableChunks } = await import('../../../export');
  if ('table' in subject) {
    const slice = sliceOf(scene, store, matchingRows(scene), state.query);
    return tableChunks({ slice, ...subject, format: format as TableFormat, redact });
  }
  const { rows, query = '', incident } = subject;
  const marks = Array.from(markedRows(scene), (row) => ({ row, note: state.marks.get(row) || undefined }));
  const request = { ...sliceOf(scene, store, rows, query), incident, marks, lostMarks: lostMarks(scene) };
  return exportChunks({ ...request, format: format as ExportFormat, redact, own });
}

function describeWritten(subject: Exportable): string {
  if ('table' in subject) return plural(subject.table.items.length, 'row');
  return subject.incident ? 'the incident' : plural(subject.rows.length, 'event');
}

/** A note has all marks with their notes, unless it is on one incident. Other formats have only the events. */
function holdsAllMarks({ state: { marks } }: Scene, subject: Exportable, format: Format): boolean {
  if ('table' in subject || subject.incident) return false;
  return isNote(format) || [...marks].every(([row, note]) => note === '' && includesRow(subject.rows, row));
}

/** An export made while a file is loading would silently lack the rest of it. A pipe may never end. */
async function caughtUp(load: Load, signal: AbortSignal): Promise<void> {
  while (load.state === 'loading' && load.totalBytes !== undefined) await nextTurn(undefined, { signal });
}

async function* paced(chunks: Iterable<Buffer>): AsyncIterable<Buffer> {
  for (const chunk of chunks) {
    yield chunk;
    await nextTurn();
  }
}

/** Beyond what any terminal takes, so there is no point in gathering more. */
const GIVE_UP_LENGTH = 1_000_000;

/** Events as the log has them, and an incident or a table as Markdown. The text may well be pasted into a shell. */
export async function runCopy(
  scene: Scene,
  subject: Exportable,
  display: Shell['display'],
  signal: AbortSignal,
): Promise<Change> {
  const isEvents = 'rows' in subject && !subject.incident;
  const format = formatOf(subject, isEvents ? 'copy.log' : 'copy.md');
  let text = '';
  try {
    for await (const chunk of paced(await chunksOf(scene, scene.store.snapshot(), subject, format, false))) {
      text += chunk.toString().replace(/\r$/gm, '');
      if (signal.aborted) return { message: { text: 'Nothing was copied.' } };
      if (text.length > GIVE_UP_LENGTH) break;
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return refuse(error.message);
  }
  if (text.length > GIVE_UP_LENGTH || !display.copy(escapeControls(text))) {
    return openExportPrompt(scene.state, "That is too much for a terminal's clipboard. Write it to a file instead?");
  }
  // A terminal never says whether it took the text.
  return { message: { text: `Sent ${describeWritten(subject)} to your terminal's clipboard.` } };
}
