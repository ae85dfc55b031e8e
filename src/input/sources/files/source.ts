import { statSync, type Stats } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { UserError } from '../../../model/errors';
import { MILLISECOND } from '../../../model/time';
import { CHUNK_BYTES, PEEK_OPTIONS } from '../../chunks';
import { isCompressed } from '../../decompress';
import { FileInput } from '../../follow/file-input';
import { FolderWatch } from '../../follow/folder-watch';
import type { Source, SourceContext, SourceInput } from '../../input';
import { Bundle, joinRuns, type Log } from '../../layouts';
import { percentDone, toReadError } from '../../messages';
import { BundleState } from '../bundle-state';
import { judgeFile, walk, type JudgedFile } from './folder';
import { isLogName } from '../judge';
import { identityOf, OpenFiles, type LogFile } from './log-file';
import { openSpecialFile, pipeInput, standardInput } from './pipe';
import { groupRotated, type Family } from '../rotation';
import { SkippedFiles } from '../skipped';

const STANDARD_INPUT = ['-', '/dev/stdin', '/dev/fd/0'];

/** This machine's files, folders, pipes and archives. They are one source, since one log can span several paths. */
export class FileSource implements Source {
  /** Only a folder can gain logs. */
  poll: Source['poll'];
  private readonly named: ReadonlySet<string>;
  private readonly openFiles = new OpenFiles();
  private readonly folders = new FolderWatch(this.openFiles);
  private readonly streams: Readable[] = [];
  private readonly inputs: SourceInput[] = [];
  /** By identity, so that no file is read twice under two names. */
  private readonly paths = new Map<string, string>();
  private readonly archives: LogFile[] = [];
  private readonly skipped = new SkippedFiles();
  private refusal: UserError | undefined;

  constructor(
    paths: readonly string[],
    private readonly context: SourceContext,
  ) {
    this.named = new Set(paths);
  }

  async open(): Promise<SourceInput[]> {
    if (STANDARD_INPUT.some((path) => this.named.has(path))) {
      this.streams.push((this.context.options.stdin ?? process.stdin) as Readable);
      this.inputs.push(standardInput(this.streams[0]!, this.context));
    }
    for (const path of this.named) {
      if (STANDARD_INPUT.includes(path)) continue;
      await this.expand(path).catch((error) => Promise.reject(toReadError(error, path)));
    }
    await this.openLogs();
    await this.openArchives();
    if (this.inputs.length === 0) throw this.refusal ?? this.noLogs();
    this.skipped.report(this.context);
    return this.inputs;
  }

  close(): void {
    this.openFiles.close();
    for (const stream of this.streams) stream.destroy();
  }

  private async expand(path: string): Promise<void> {
    const stats = statSync(path);
    if (stats.isFile()) this.addFile(path, stats);
    else if (stats.isDirectory()) {
      const tree = walk(path, stats);
      for (const [file, stats] of tree.files) this.addFile(file, stats);
      for (const special of tree.special) this.skipped.add(special);
      for (const closed of tree.unreadable) this.skipped.add(closed, 'unreadable');
      this.folders.add(path, tree);
      this.poll = () => this.folders.findNew();
    } else {
      this.streams.push(await openSpecialFile(path, stats));
      this.inputs.push(pipeInput(path, this.streams.at(-1)!, this.context));
    }
  }

  private addFile(path: string, stats: Stats): void {
    if (this.named.has(path) || !this.paths.has(identityOf(stats))) this.paths.set(identityOf(stats), path);
  }

  private async openLogs(): Promise<void> {
    const paths = [...this.paths.values()];
    const state = new BundleState(this.context, this.skipped);
    const bundle = new Bundle(
      paths.map((path) => resolve(path)),
      state,
    );
    const found: Log<JudgedFile>[] = [];
    const families = groupRotated(paths);
    for (const [index, family] of families.entries()) {
      if (index > 0) this.context.progress(percentDone('Looking for logs', index, families.length));
      const files = await this.judge(family, state);
      const isWanted = this.isNamed(files) || !bundle.isIrrelevant(resolve(family.livePath));
      if (!isWanted) for (const file of files) this.skip(file, 'notLog');
      else if (files.length > 0) found.push({ livePath: family.livePath, files });
    }
    this.context.progress(undefined);
    // A file that the user names is read as it is named.
    const placed = found.map((log) =>
      this.isNamed(log.files) ? log : { ...log, place: bundle.placeOf(resolve(log.livePath)) },
    );
    for (const log of joinRuns(placed, (copy) => this.skip(copy, 'copy'))) {
      const input = new FileInput(log, !this.isNamed(log.files), this.openFiles);
      this.inputs.push(input);
      this.folders.know(input);
    }
    this.inputs.push(...state.toInputs(bundle, Date.now() * MILLISECOND));
  }

  private skip({ path, file }: JudgedFile, reason: 'notLog' | 'copy'): void {
    file.close();
    this.skipped.add(path, reason);
  }

  private async readState({ path, head, file }: JudgedFile, state: BundleState): Promise<void> {
    await state.add(resolve(path), head, file.content({ ...PEEK_OPTIONS, chunkBytes: CHUNK_BYTES }));
    await nextTurn();
  }

  private isNamed(files: readonly JudgedFile[]): boolean {
    return files.some(({ path }) => this.named.has(path));
  }

  private async judge({ paths }: Family, state: BundleState): Promise<JudgedFile[]> {
    const files: JudgedFile[] = [];
    for (const path of paths) {
      const isNamed = this.named.has(path);
      const verdict = await judgeFile(path, isNamed || paths.length > 1, this.openFiles);
      if (verdict.kind === 'log') files.push(verdict);
      else if (verdict.kind === 'state') await this.readState(verdict, state);
      else if (verdict.kind === 'archive') this.archives.push(verdict.file);
      else if (verdict.kind !== 'unreadable') this.skipped.addJudged(path, verdict, isNamed || paths.length > 1);
      else if (isNamed) throw verdict.error;
      else this.skipped.add(path, 'unreadable');
      if (verdict.kind === 'empty') this.folders.judgeLater(path);
      // Beside logs, as in `bundle/*`, a binary file is only skipped.
      if (verdict.kind === 'binary' && isNamed) this.refusal ??= verdict.error;
    }
    return files;
  }

  /** An archive beside logs in a folder is most often the one that they came out of. */
  private async openArchives(): Promise<void> {
    const hasLogs = this.inputs.length > 0;
    for (const file of this.archives) {
      const { path, stats } = file;
      if (hasLogs && !this.named.has(path) && !isLogName(path)) this.skipped.add(path, 'archive');
      else {
        const { openArchive } = await import('../archive/unpack');
        const inputs = await openArchive(
          {
            path,
            files: [path],
            modified: Math.round(stats.mtimeMs * MILLISECOND),
            size: stats.size,
            stored: isCompressed(file.textAt(0, 4)) ? undefined : { size: stats.size, readAt: file.readAt.bind(file) },
            content: (options) => file.content(options),
          },
          this.context,
        ).catch((error) => Promise.reject(toReadError(error, path)));
        for (const input of inputs) this.inputs.push(input);
      }
      file.close();
    }
  }

  private noLogs(): UserError {
    const where = [...this.named].join(', ');
    const closed = this.skipped.first('unreadable');
    if (closed) return new UserError(`Found no log that can be read in ${where}. Name ${closed} by itself to see why.`);
    return new UserError(`Found no logs in ${where}. A text file is always read when you name it.`);
  }
}
