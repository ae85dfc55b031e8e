import { homedir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { exportChunks } from '../../../export';
import { formatForPath } from '../../../export/formats/format';
import { repeatCommand } from '../../../cli/commands/explore';
import { FileExistsError, writeExport } from '../../../export/write-file';
import { decodeUtf8 } from '../../../model/byte-string';
import { UserError } from '../../../model/errors';
import { indexAtOrAfter, type Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import type { EventStore } from '../../../store/event-store';
import { escapeControls } from '../../../text/escape';
import { plural } from '../../../text/numbers';
import type { Load } from '../../../workspace/load';
import type { Scene } from '../../scene';
import type { Change, Message } from '../../state';
import {
  changeExport,
  chosenEvents,
  exportPath,
  exportState,
  openExportPrompt,
  planExport,
  type Selected,
} from './state';

/** Writes the file that the prompt describes, between keys, and says what the screen should show next. */
export async function runExport(scene: Scene, signal: AbortSignal): Promise<Change> {
  const { state, load, workspace, launch } = scene;
  const { redact = false } = exportState.get(state);
  const report = (message: Message): Change => ({ message, exitMessage: message });
  const failed = (why: string): Change => ({
    message: undefined,
    exitMessage: { text: `Nothing was exported. ${why}` },
  });
  const path = exportPath(scene).replace(/^~(?=\/)/, homedir());
  try {
    const { rows, query, store } = await sliceOf(scene, signal);
    const format = formatForPath(path);
    const chunks = exportChunks({ ...workspace, store, rows, format, query: query ?? '', title: load.title, redact });
    await writeExport(path, paced(chunks), {
      force: state.prompt!.name === 'replace',
      inputs: [...load.paths, ...(launch.baseline?.paths ?? [])],
      signal,
    });
    const caveat =
      load.state === 'done' || query === undefined ? '' : ' The log had not ended: later events are not in it.';
    return report({
      text: `Wrote ${plural(rows.length, 'event')} to ${path} (${format.name}${redact ? ', redacted' : ''}).${caveat}`,
      command: query === undefined ? undefined : repeatCommand({ ...launch, query, output: path, redact }),
    });
  } catch (error) {
    if (signal.aborted) return report({ text: 'The export was cancelled. Nothing was written.' });
    if (error instanceof FileExistsError)
      return { ...failed('The file already exists.'), prompt: { ...state.prompt!, name: 'replace' } };
    if (!(error instanceof UserError)) throw error;
    return { ...failed(error.message), ...changeExport(scene, { problem: error.message }) };
  }
}

async function sliceOf(scene: Scene, signal: AbortSignal): Promise<Selected & { store: EventStore }> {
  const { wholeSlice, withTraces } = exportState.get(scene.state);
  const chosen = wholeSlice ? undefined : chosenEvents(scene);
  if (chosen) return { ...chosen, store: scene.store.snapshot() };
  await caughtUp(scene.load, signal);
  const store = scene.store.snapshot();
  const plan = await runBetweenKeys(planExport(scene.workspace, scene.state.query), signal);
  const slice = withTraces ? plan.withTraces : plan.slice;
  if (slice.rows.length === 0) throw new UserError('No event matches the filter, so there is nothing to export.');
  return { ...slice, rows: slice.rows.subarray(0, indexAtOrAfter(slice.rows, store.endRow)), store };
}

/** An export made while a file is loading would silently lack the rest of it. A pipe may never end. */
async function caughtUp(load: Load, signal: AbortSignal): Promise<void> {
  while (load.state === 'loading' && load.totalBytes !== undefined) await nextTurn(undefined, { signal });
}

async function runBetweenKeys<Result>(task: Task<Result>, signal: AbortSignal): Promise<Result> {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
    await nextTurn(undefined, { signal });
  }
}

async function* paced(chunks: Iterable<Buffer>): AsyncIterable<Buffer> {
  for (const chunk of chunks) {
    yield chunk;
    await nextTurn();
  }
}

/** Beyond what any terminal takes, so there is no point in gathering more. */
const GIVE_UP_LENGTH = 1_000_000;

/** Control characters are spelled out, since the text may well be pasted into a shell. */
export function copyEvents({ state, store }: Scene, rows: Rows, copy: (text: string) => boolean): Change {
  let text = '';
  for (const row of rows) {
    if (text.length > GIVE_UP_LENGTH) break;
    text += `${decodeUtf8(store.raw(row)).replace(/\r$/gm, '')}\n`;
  }
  if (text.length > GIVE_UP_LENGTH || !copy(escapeControls(text))) {
    return openExportPrompt(state, "That is too much for a terminal's clipboard. Write it to a file instead?");
  }
  // A terminal never says whether it took the text.
  return { message: { text: `Sent ${plural(rows.length, 'event')} to your terminal's clipboard.` } };
}
