import { UserError } from '../../model/errors';
import { isAtLeast, type Severity } from '../../model/severity';
import { withoutWindow } from '../../query/edit';
import { parseQuery } from '../../query/syntax/parse';
import { termsOf } from '../../query/syntax/query';
import { columnsFor, inOrder, type Report, type Slice, type Table } from '../../reports/report';
import { drawTable } from '../../text/table';
import { EXIT, type Command, type ExitCode, type Invocation } from '../command';
import { FLAGS, pickFlags } from '../flags';
import { OutputClosed } from '../printer';
import { baselineOptions, readSlice } from '../reading';

/** The command of a report, with the flags that follow from what the report offers. */
export function reportCommand(report: Report): Command {
  const { name, description, examples, options = [], orders, needsBaseline } = report;
  return {
    name,
    description,
    examples,
    operands: needsBaseline ? 'BASELINE INPUT...' : '[INPUT...]',
    flags: {
      ...pickFlags(...options),
      ...(orders && { sort: { ...FLAGS.sort, choices: orders.map((order) => order.name) } }),
      ...(report.severityOf && pickFlags('fail-on')),
      ...pickFlags('json', 'wide'),
    },
    run: (invocation) => runReport(report, invocation),
  };
}

async function runReport(report: Report, invocation: Invocation): Promise<ExitCode> {
  const { options, out } = invocation;
  const [slice, baseline] = report.needsBaseline ? await readBoth(invocation) : [await read(report, invocation)];
  const chosen = { by: options.value('by')?.split(','), id: options.value('id'), baseline };
  const order = report.orders?.find(({ name }) => name === options.value('sort'));
  const table = inOrder(out.progress.run('Analysing', report.build(slice, chosen)), order);
  await print(table, slice, invocation).catch((error: unknown) => {
    // A reader that stops early must not turn a failure into a pass.
    if (!(error instanceof OutputClosed)) throw error;
  });
  const threshold = options.value('fail-on') as Severity | undefined;
  const isFlagged = threshold && table.items.some((item) => isAtLeast(report.severityOf!(item), threshold));
  return isFlagged ? EXIT.flagged : EXIT.done;
}

function print(table: Table, slice: Slice, { options, out }: Invocation): Promise<void> {
  if (!table.wholeJson) {
    for (const note of table.notes ?? []) out.note(note);
    if (table.items.length === 0 && slice.rows.length > 0 && table.whyEmpty) out.note(table.whyEmpty);
  }
  if (options.has('json'))
    return table.wholeJson ? out.json(table.wholeJson()) : out.jsonArray(table.items, table.toJson);
  return out.lines(
    table.draw?.(table.items, out) ?? drawTable(table.items, columnsFor(table, 'command', out.cutWidth), out),
  );
}

function read({ jsonNeedsText = true }: Report, invocation: Invocation): Promise<Slice> {
  const { options } = invocation;
  return readSlice(invocation, { keepText: jsonNeedsText || !options.has('json') || readsText(options.query) });
}

function readsText(query: string): boolean {
  return termsOf(parseQuery(query)).some(
    ({ term }) => term.kind !== 'field' || term.conditions.some(({ on }) => on === 'details' || on === 'classifier'),
  );
}

async function readBoth(invocation: Invocation): Promise<[current: Slice, baseline: Slice]> {
  const [path, ...inputs] = invocation.options.operands;
  if (path === undefined || inputs.length === 0) {
    throw new UserError('diff needs two logs, the good one first: kloupe diff BASELINE INPUT.');
  }
  const baseline = await readSlice(invocation, baselineOptions(path, inputs), withoutWindow(invocation.options.query));
  const current = await readSlice(invocation, { inputs });
  // The two often have the same name in different folders.
  const titled = (slice: Slice, paths: readonly string[]): Slice =>
    paths.length === 1 && paths[0] !== '-' ? { ...slice, title: paths[0]! } : slice;
  return [titled(current, inputs), titled(baseline, [path])];
}
