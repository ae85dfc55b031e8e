import { fstatSync } from 'node:fs';
import { isInput } from '../export/write-file';
import { UserError } from '../model/errors';
import { hasTraces, NO_TRACES, verbosityHint } from '../analysis/diagnosis/verbosity';
import { runToEnd } from '../model/task';
import type { Searcher, Selection } from '../query/searcher';
import type { EventStore } from '../store/event-store';
import { plural } from '../text/numbers';
import type { Slice } from '../reports/report';
import { openLog, type Load, type LoadOptions } from '../workspace/load';
import { createWorkspace } from '../workspace/workspace';
import type { Invocation } from './command';
import type { Printer } from './printer';

/** There is nothing to read, so the user needs the usage rather than a complaint. */
export class NoInputError extends UserError {}

/** A whole log, and the events in it that the query selects. */
export interface LoadedSlice extends Slice {
  readonly load: Load;
}

export function inputsOf({ options, host }: Invocation): readonly string[] {
  if (options.operands.length > 0) return options.operands;
  if (host.stdin ?? isStdinRedirected()) return ['-'];
  throw new NoInputError('No log to read. Name a file or a folder, or pipe a log in.');
}

function isStdinRedirected(): boolean {
  const stats = fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isFile();
}

/** A baseline was recorded at another time, so it has no time window and is not followed. */
export function baselineOptions(path: string, inputs: readonly string[]): Partial<LoadOptions> {
  if (path === '-' && inputs.includes('-')) throw new UserError('Standard input can be only one of the two logs.');
  return { inputs: [path], window: undefined, follow: false };
}

export async function open(invocation: Invocation, overrides: Partial<LoadOptions> = {}): Promise<Load> {
  const { options, host, out } = invocation;
  const { year, zone, maxBytes } = options;
  const inputs = overrides.inputs ?? inputsOf(invocation);
  const window = { since: options.value('since'), until: options.value('until') };
  const load = await openLog({ inputs, stdin: host.stdin, year, zone, maxBytes, window, ...overrides });
  refuseOutputAsInput(load, out);
  return load;
}

export function refuseOutputAsInput(load: Load, { file }: Printer): void {
  if (!file || !isInput(file, load.paths)) return;
  load.close();
  throw new UserError('The output is redirected to one of the inputs. Choose another file.');
}

/** Reads to the end, and says on standard error what was assumed and why nothing matches. */
export async function readSlice(
  invocation: Invocation,
  overrides: Partial<LoadOptions> = {},
  query = invocation.options.query,
): Promise<LoadedSlice> {
  const { options, out } = invocation;
  const load = await open(invocation, { follow: options.has('follow'), ...overrides });
  const stopFollowing = (): void => load.setFollowing(false);
  if (load.following) {
    process.once('SIGINT', stopFollowing);
    out.note(`Following ${load.title}. Ctrl-C ends it and gives the report.`);
  } else out.progress.watch(load);
  await load.finished.finally(() => {
    process.off('SIGINT', stopFollowing);
    load.close();
  });
  for (const { text } of load.notices) out.note(text);
  const workspace = createWorkspace(load.store);
  const selection = out.progress.run('Searching', workspace.searcher.select(query));
  noteCorrections(selection, out);
  if (selection.rows.length === 0) out.note(whyEmpty(load, workspace.searcher, selection.emptiedBy ?? query));
  return { ...workspace, load, rows: selection.rows, query, title: load.title, notices: load.notices };
}

export function noteCorrections({ corrections }: Pick<Selection, 'corrections'>, out: Printer): void {
  for (const { from, to } of corrections) out.note(`Searched for ${to.join(', ')} in place of ${from}.`);
}

/** `term` is the one that left nothing. */
export function whyEmpty({ store, title }: Load, searcher: Searcher, term: string): string {
  if (store.endRow === 0) return `${title} has no events.`;
  const cause = `Nothing matches in ${title}: ${term} leaves none of ${plural(store.endRow, 'event')}.`;
  return `${cause} ${wayOut(store, searcher, term)}`.trimEnd();
}

function wayOut(store: EventStore, searcher: Searcher, term: string): string {
  if (term === 'is:trace' && !hasTraces(store)) return NO_TRACES;
  if (/^(?:is:request|(?:dur|duration|status|verb|agent|audit)[:<>])/.test(term)) return verbosityHint(store);
  if (!/^\p{L}[\p{L}-]*$/u.test(term)) return '';
  const [nearest] = runToEnd(searcher.suggest(term));
  if (nearest !== undefined) return `Try '~${term}' (${nearest}).`;
  // Of a log that has streamed by, only the end is left to suggest from.
  return store.firstRow > 0 ? `For near spellings, try '~${term}'.` : '';
}
