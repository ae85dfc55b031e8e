import { existsSync, fstatSync } from 'node:fs';
import { isInput } from '../export/write-file';
import { UserError } from '../model/errors';
import type { Rows } from '../model/rows';
import { runToEnd } from '../model/task';
import { findValues } from '../query/fuzzy';
import type { Searcher, Selection } from '../query/searcher';
import { plural } from '../text/numbers';
import { openLog, type Load, type LoadOptions } from '../workspace/load';
import { createWorkspace, type Workspace } from '../workspace/workspace';
import type { Invocation } from './command';

/** There is nothing to read, so the user needs the usage rather than a complaint. */
export class NoInputError extends UserError {}

/** A whole log, and the events in it that the query selects. */
export interface Slice extends Workspace {
  readonly load: Load;
  readonly rows: Rows;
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

export async function open(invocation: Invocation, overrides: Partial<LoadOptions> = {}): Promise<Load> {
  const { options, host, out } = invocation;
  const inputs = overrides.inputs ?? inputsOf(invocation);
  const load = await openLog({ inputs, stdin: host.stdin, year: options.year, zone: options.zone, ...overrides });
  if (out.file && isInput(out.file, load.paths)) {
    load.close();
    throw new UserError('The output is redirected to one of the inputs. Choose another file.');
  }
  return load;
}

/** Reads to the end, and says on standard error what was assumed and why nothing matches. */
export async function readSlice(invocation: Invocation, overrides: Partial<LoadOptions> = {}): Promise<Slice> {
  const { options, out } = invocation;
  const load = await open(invocation, overrides);
  await load.finished;
  for (const { text } of load.notices) out.note(text);
  const workspace = createWorkspace(load.store, { autoFuzzy: false });
  const selection = runToEnd(workspace.searcher.select(options.query));
  for (const { from, to } of selection.corrections) {
    if (to.length > 0) out.note(`Searched for ${to.join(', ')} in place of ${from}.`);
  }
  if (selection.rows.length === 0) out.note(whyEmpty(load, workspace.searcher, selection));
  return { ...workspace, load, rows: selection.rows };
}

function whyEmpty({ store, title }: Load, searcher: Searcher, { emptiedBy, text }: Selection): string {
  if (store.endRow === 0) return `${title} has no events.`;
  const term = emptiedBy ?? text;
  const cause = `Nothing matches: ${term} leaves none of ${plural(store.endRow, 'event')}.`;
  const [nearest] = /^\p{L}+$/u.test(term) ? runToEnd(searcher.suggest(term)) : [];
  return nearest === undefined ? cause : `${cause} Try '~${term}' (${nearest}).`;
}

/** For `kloupe sumary x.log`, where "no such file" would miss the point. */
export function refuseMistypedCommand(word: string | undefined, names: readonly string[]): void {
  if (word === undefined || !/^[a-z]{4,}$/i.test(word) || existsSync(word)) return;
  const [nearest] = findValues(names, word);
  if (nearest) throw new UserError(`${word} is neither a file nor a command. Did you mean kloupe ${nearest}?`);
}
