import { homedir } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { exportChunks, formatForPath, repeatCommand } from '../../export';
import { FileExistsError, writeExport } from '../../export/write-file';
import { UserError } from '../../model/errors';
import type { Task } from '../../model/task';
import { plural } from '../../text/numbers';
import { chosenEvents, exportPath } from '../prompts/export-subject';
import type { Scene } from '../scene';
import type { Change, ExportPrompt } from '../state/state';
import type { Load } from '../../workspace/load';
import { planExport, type Slice } from './export-plan';

/** Writes the file that the prompt describes, between keys, and says what the screen should show next. */
export async function runExport(scene: Scene, prompt: ExportPrompt, signal: AbortSignal): Promise<Change> {
  const { load, workspace, launch } = scene;
  const path = exportPath(scene, prompt).replace(/^~(?=\/)/, homedir());
  try {
    const { rows, query } = await sliceOf(scene, prompt, signal);
    const format = formatForPath(path);
    const { redact } = prompt;
    const chunks = exportChunks({ ...workspace, rows, format, query: query ?? '', title: load.title, redact });
    await writeExport(path, paced(chunks), {
      force: prompt.confirming,
      inputs: [...load.paths, ...(launch.baseline?.paths ?? [])],
      signal,
    });
    const caveat =
      load.state === 'done' || query === undefined ? '' : ' The log had not ended: later events are not in it.';
    return {
      message: {
        text: `Wrote ${plural(rows.length, 'event')} to ${path} (${format.name}${redact ? ', redacted' : ''}).${caveat}`,
        command: query === undefined ? undefined : repeatCommand({ ...launch, query, output: path, redact }),
      },
    };
  } catch (error) {
    if (signal.aborted) return { message: { text: 'The export was cancelled. Nothing was written.' } };
    if (error instanceof FileExistsError) return { message: undefined, prompt: { ...prompt, confirming: true } };
    if (!(error instanceof UserError)) throw error;
    return { message: undefined, prompt: { ...prompt, confirming: false, problem: error.message } };
  }
}

async function sliceOf(scene: Scene, prompt: ExportPrompt, signal: AbortSignal): Promise<Slice> {
  const chosen = prompt.wholeSlice ? undefined : chosenEvents(scene);
  if (chosen) return chosen;
  await caughtUp(scene.load, signal);
  const plan = await runBetweenKeys(planExport(scene.workspace, scene.state.query), signal);
  const slice = prompt.withTraces ? plan.withTraces : plan.slice;
  if (slice.rows.length === 0) throw new UserError('No event matches the filter, so there is nothing to export.');
  return slice;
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
