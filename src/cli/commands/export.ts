import { EXPORT_FORMATS, exportChunks, formatForPath } from '../../export';
import { writeExport } from '../../export/write-file';
import type { Row, Rows } from '../../model/rows';
import type { EventStore } from '../../store/event-store';
import { plural } from '../../text/numbers';
import { EXIT, type Command } from '../command';
import { readSlice } from '../reading';

export const exportEvents: Command = {
  name: 'export',
  operands: '[INPUT...]',
  description: 'write the matching events as raw text, JSONL, CSV or Markdown',
  flags: ['format', 'output', 'force', 'context'],
  examples: [
    ['Errors, each with the two events before and after it', 'kloupe export apiserver.log --severity error -C 2'],
    ['The last five minutes, for a ticket', 'kloupe export apiserver.log --since -5m -o incident.md'],
    ['Slow requests, for jq', "kloupe export apiserver.log -q 'duration>1s' --format jsonl"],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const path = options.value('output') ?? '-';
    const format = EXPORT_FORMATS.find(({ name }) => name === options.value('format')) ?? formatForPath(path);
    const { store, load, rows: matches } = await readSlice(invocation);
    if (matches.length === 0) return EXIT.flagged;
    const rows = withContext(matches, options.context, store);
    const chunks = exportChunks({ store, rows, format, query: options.query, title: load.title });
    if (path === '-') {
      for (const chunk of chunks) await out.data(chunk);
    } else {
      await writeExport(path, chunks, { force: options.has('force'), inputs: load.paths });
      out.note(`Wrote ${plural(rows.length, 'event')} to ${path}.`);
    }
    return EXIT.done;
  },
};

function withContext(matches: Rows, context: number, store: EventStore): Rows {
  const rows: Row[] = [];
  let next = store.firstRow;
  for (const match of matches) {
    const end = Math.min(store.endRow, match + context + 1);
    for (next = Math.max(next, match - context); next < end; next++) rows.push(next);
  }
  return Uint32Array.from(rows);
}
