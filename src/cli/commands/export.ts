import { EXPORT_FORMATS, exportChunks, formatForPath, RecordWriter } from '../../export';
import type { ExportFormat, RecordFormat } from '../../export/formats/format';
import { writeExport } from '../../export/write-file';
import { UserError } from '../../model/errors';
import { plural } from '../../text/numbers';
import { EXIT, type Command, type Invocation } from '../command';
import { pickFlags } from '../flags';
import { Context, MatchStream } from '../match-stream';
import { readSlice } from '../reading';

/** Thrown through the file writer, so that it leaves no empty file. */
class NothingMatched extends Error {}

interface Job {
  readonly chunks: AsyncIterable<Buffer> | Iterable<Buffer>;
  readonly paths: readonly string[];
  /** Final once the chunks have been read. */
  count(): number;
  close?(): void;
}

export const exportEvents: Command = {
  name: 'export',
  operands: '[INPUT...]',
  description: 'write the matching events, or a note on them',
  flags: pickFlags('format', 'output', 'force', 'context', 'redact'),
  examples: [
    ['Errors, each with the two events before and after it', 'kloupe export apiserver.log --severity error -C 2'],
    ['The last five minutes, for a ticket', 'kloupe export apiserver.log --since -5m --redact -o incident.md'],
    ['Slow requests, for jq', "kloupe export apiserver.log -q 'duration>1s' --format jsonl"],
    ['Warnings and errors as they are written', "kloupe export -f apiserver.log --severity '>=warning'"],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const path = options.value('output') ?? '-';
    const format = EXPORT_FORMATS.find(({ name }) => name === options.value('format')) ?? formatForPath(path);
    if (options.has('follow') && (path !== '-' || 'document' in format)) {
      const wayOut = path === '-' ? 'Use raw, jsonl or csv' : 'Redirect the output with > instead of -o';
      throw new UserError(`A followed log never ends, so this export would never be complete. ${wayOut}.`);
    }
    let job: Job | undefined;
    try {
      job = await ('record' in format ? streamed(invocation, format) : whole(invocation, format));
      if (path === '-') {
        for await (const chunk of job.chunks) await out.data(chunk);
      } else {
        await writeExport(path, job.chunks, { force: options.has('force'), inputs: job.paths });
        out.note(`Wrote ${plural(job.count(), 'event')} to ${path}.`);
      }
      return EXIT.done;
    } catch (error) {
      if (error instanceof NothingMatched) return EXIT.flagged;
      throw error;
    } finally {
      job?.close?.();
    }
  },
};

async function whole(invocation: Invocation, format: ExportFormat): Promise<Job> {
  const { options } = invocation;
  const slice = await readSlice(invocation);
  if (slice.rows.length === 0) throw new NothingMatched();
  const rows = new Context(options.context).around(slice.rows, slice.store.endRow);
  return {
    chunks: exportChunks({ ...slice, rows, format, redact: options.has('redact') }),
    paths: slice.load.paths,
    count: () => rows.length,
  };
}

async function streamed(invocation: Invocation, format: RecordFormat): Promise<Job> {
  const stream = await MatchStream.open(invocation);
  const writer = new RecordWriter(format, invocation.options.has('redact'));
  let count = 0;
  async function* chunks(): AsyncIterable<Buffer> {
    for await (const { store, rows } of stream.batches()) {
      count += rows.length;
      yield* writer.chunks(store, rows);
    }
    if (count === 0) throw new NothingMatched();
  }
  return { chunks: chunks(), paths: stream.paths, count: () => count, close: () => stream.close() };
}
