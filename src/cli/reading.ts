import { fstatSync } from 'node:fs';
import { hasTraces, NO_TRACES, verbosityHint } from '../analysis/traces/verbosity';
import { PatternIndex } from '../analysis/patterns/patterns';
import type { Baseline } from '../analysis/runs/baseline';
import { isInput } from '../export/write-file';
import { UserError } from '../model/errors';
import { runToEnd } from '../model/task';
import { withoutWindow } from '../query/edit';
import type { Searcher, Selection } from '../query/searcher';
import type { NoteRequest } from '../export/note';
import { quoteForShell } from '../text/escape';
import { plural } from '../text/numbers';
import { openLog, type Load, type LoadOptions } from '../workspace/load';
import type { RunOptions } from '../workspace/runs';
import type { Workspace } from '../workspace/workspace';
import type { Command, Invocation } from './command';
import { sourceWords, type Options } from './flags';
import type { Host, Printer } from './printer';

/** There is nothing to read, so the user needs the usage rather than a complaint. */
export class NoInputError extends UserError {}

/** A whole log, the events in it that the query selects, and the case's marks. */
export interface LoadedSlice extends NoteRequest {
  readonly load: Load;
}

export interface LoadedBaseline extends Baseline {
  /** Sentences on what could not be read of it. */
  readonly doubts: readonly string[];
  readonly paths: readonly string[];
}

function asksForSource({ sources: { node, root, cluster, context, kubeconfig, namespace } }: Options): boolean {
  return Boolean(node ?? root ?? cluster ?? context ?? kubeconfig ?? namespace);
}

/** Whether the command line says what to read, apart from a baseline or an object. */
export function namesSource({ operands }: Command, options: Options): boolean {
  const isFirstNoInput = operands.startsWith('OBJECT') || (operands.startsWith('BASELINE') && !options.has('baseline'));
  return options.operands.length > (isFirstNoInput ? 1 : 0) || asksForSource(options);
}

export function hasPipedInput(host: Host): boolean {
  if (host.stdin) return true;
  const stats = fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isFile();
}

export function inputsOf({ options, host }: Invocation): readonly string[] {
  if (options.operands.length > 0 || asksForSource(options)) return options.operands;
  if (hasPipedInput(host)) return ['-'];
  throw new NoInputError('No log to read. Name a file or a folder, or pipe a log in.');
}

/** Opens the log that the command is about, and starts its case file if that is new. */
export async function open(invocation: Invocation, overrides: Partial<LoadOptions> = {}): Promise<Load> {
  const { options, caseFile } = invocation;
  const inputs = overrides.inputs ?? inputsOf(invocation);
  const window = { since: options.value('since'), until: options.value('until') };
  const load = await openInputs(invocation, {
    inputs,
    window,
    follow: options.has('follow'),
    ...options.sources,
    ...overrides,
  });
  if (caseFile?.hasChosenInputs) await (await import('../settings/case-inputs')).vetInputs(caseFile, load);
  // Only the explorer changes a case that has begun.
  if (caseFile && (!caseFile.exists || overrides.isInteractive)) {
    const [year, tz] = [options.value('year'), options.value('tz')];
    await caseFile.begin({ ...caseFile.describeInputs(inputs, sourceWords(options)), year, tz, query: options.query });
  }
  return load;
}

/** A baseline was recorded at another time, so it has no time window and is not followed. */
export function openBaseline(
  invocation: Invocation,
  paths: readonly string[],
  inputs: readonly string[],
): Promise<Load> {
  refuseSharedPipe(paths, inputs);
  return openInputs(invocation, { inputs: paths });
}

/** Diagnoses each good run by itself. */
export async function readBaseline(
  invocation: Invocation,
  paths: readonly string[],
  inputs: readonly string[],
): Promise<LoadedBaseline> {
  refuseSharedPipe(paths, inputs);
  const { readGoodRuns } = await import('../workspace/runs');
  const query = withoutWindow(invocation.options.query);
  const { runs, problems } = await readGoodRuns(paths, inputs, { ...runOptions(invocation), query });
  const doubts = problems.map(({ sentence }) => `The good run ${sentence}`);
  for (const doubt of doubts) invocation.out.note(doubt);
  const title = runs.length === 1 ? runs[0]!.name : `the baseline of ${runs.length} runs`;
  return { title, runs, doubts, paths: runs.map(({ path }) => path) };
}

function refuseSharedPipe(baselines: readonly string[], inputs: readonly string[]): void {
  if (baselines.includes('-') && inputs.includes('-'))
    throw new UserError('Standard input can be only one of the two logs.');
}

export function runOptions({ options, host, out, config }: Invocation): RunOptions {
  const { year, zone, maxBytes, query } = options;
  const onProgress = (text: string): void => out.progress.say(text);
  return { year, zone, maxBytes, query, stdin: host.stdin, queries: config.queries, rules: config.rules, onProgress };
}

async function openInputs({ options, host, out, loads }: Invocation, chosen: LoadOptions): Promise<Load> {
  const { year, zone, maxBytes } = options;
  const load = await openLog({
    stdin: host.stdin,
    year,
    zone,
    maxBytes,
    onProgress: (text) => out.progress.say(text),
    ...chosen,
  });
  loads.push(load);
  refuseOutputAsInput(load, out);
  return load;
}

export function refuseOutputAsInput(load: Load, { file }: Printer): void {
  if (file && isInput(file, load.paths))
    throw new UserError('The output is redirected to one of the inputs. Choose another file.');
}

export async function workspaceOf({ store }: Load, { config }: Invocation): Promise<Workspace> {
  const { createWorkspace } = await import('../workspace/workspace');
  return createWorkspace(store, { queries: config.queries, rules: config.rules });
}

/** Reads to the end, and says on standard error what was assumed and why nothing matches. */
export async function readSlice(
  invocation: Invocation,
  load: Load,
  query = invocation.options.query,
): Promise<LoadedSlice> {
  const { out, config, caseFile } = invocation;
  const stopFollowing = (): void => load.setFollowing(false);
  if (load.following) {
    process.once('SIGINT', stopFollowing);
    out.note(`Following ${load.title}. Ctrl-C ends it and gives the report.`);
  } else out.progress.watch(load);
  await load.finished.finally(() => process.off('SIGINT', stopFollowing));
  const { store, title, notices } = load;
  for (const { text } of notices) out.note(text);
  const log = { load, store, query, title, notices, rules: config.rules };
  if (query === '' && !caseFile && store.count > 0) {
    // With nothing to search for, the command starts without the searcher and its word lists.
    return { ...log, patterns: new PatternIndex(store), rows: store.rows };
  }
  const workspace = await workspaceOf(load, invocation);
  const marks = await findMarks(invocation, workspace);
  const selection = out.progress.run('Searching', workspace.searcher.select(query, { facets: false }));
  for (const sentence of remarksOn(selection)) out.note(sentence);
  const { rows } = selection;
  if (rows.length === 0) out.note(whyEmpty(load, workspace.searcher, selection));
  return { ...workspace, ...marks, ...log, rows };
}

async function findMarks(
  { caseFile, out }: Invocation,
  workspace: Workspace,
): Promise<Pick<NoteRequest, 'marks' | 'lostMarks'>> {
  if (!caseFile?.contents.marks.length) return {};
  const { locateMarks } = await import('../settings/marks');
  const { found, lost } = out.progress.run('Finding marks', locateMarks(workspace.store, caseFile.contents.marks));
  workspace.setMarks(found.keys());
  if (lost.length > 0)
    out.note(
      `${plural(lost.length, 'marked event')} of ${caseFile.path} cannot be found in this log. The marks are kept.`,
    );
  return { marks: [...found].map(([row, { note }]) => ({ row, note })), lostMarks: lost };
}

export function remarksOn({ corrections, warnings }: Selection): string[] {
  return [...corrections.map(({ from, to }) => `Searched for ${to.join(', ')} in place of ${from}.`), ...warnings];
}

export function whyEmpty({ store, title }: Load, searcher: Searcher, selection: Selection): string {
  if (store.endRow === 0) return `${title} has no events.`;
  const term = selection.emptiedBy ?? selection.text;
  const cause = `Nothing matches in ${title}: ${term} leaves none of ${plural(store.endRow, 'event')}.`;
  if (term === 'is:trace' && !hasTraces(store)) return `${cause} ${NO_TRACES}`;
  const isAboutRequests = /^(?:is:request|(?:dur|duration|status|verb|agent|audit)[:<>])/.test(term);
  if (isAboutRequests && verbosityHint(store)) return `${cause} ${verbosityHint(store)}`;
  const [nearest] = runToEnd(searcher.offers(selection));
  if (nearest) return `${cause} Try ${quoteForShell(nearest.label)}.`;
  // Of a log that has streamed by, only the end is left to suggest from.
  return store.firstRow > 0 && /^\p{L}[\p{L}-]*$/u.test(term) ? `${cause} For near spellings, try '~${term}'.` : cause;
}
