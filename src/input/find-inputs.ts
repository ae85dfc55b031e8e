import { statSync, type Stats } from 'node:fs';
import type { Readable } from 'node:stream';
import { UserError } from '../model/errors';
import type { Notice } from '../model/notice';
import type { Input } from './input';
import { FileInput } from './follow/file-input';
import { FolderWatch } from './follow/folder-watch';
import { notLogs, toReadError, unreadable } from './messages';
import { judgeFile, walk } from './sources/folder';
import { identityOf, OpenFiles, type LogFile } from './sources/log-file';
import { openSpecialFile, pipeInput, standardInput } from './sources/pipe';
import { groupRotated, type Family } from './sources/rotation';

const STANDARD_INPUT = ['-', '/dev/stdin', '/dev/fd/0'];

export interface FoundInputs {
  readonly inputs: readonly Input[];
  /** What was skipped. */
  readonly notices: readonly Notice[];
  readonly folders: FolderWatch;
  /** Lets go of every file and pipe. */
  close(): void;
}

/** Opens what the user named. Throws a UserError if a path cannot be read, or if there is no log among them. */
export async function findInputs(paths: readonly string[], stdin?: NodeJS.ReadableStream): Promise<FoundInputs> {
  const finder = new Finder(new Set(paths));
  try {
    await finder.find(stdin as Readable | undefined);
    return finder;
  } catch (error) {
    finder.close();
    throw error;
  }
}

class Finder implements FoundInputs {
  readonly inputs: Input[] = [];
  readonly notices: Notice[] = [];
  private readonly openFiles = new OpenFiles();
  readonly folders = new FolderWatch(this.openFiles);
  private readonly streams: Readable[] = [];
  /** By identity, so that no file is read twice under two names. */
  private readonly files = new Map<string, string>();
  private readonly notLogs: string[] = [];
  private readonly unreadable: string[] = [];
  private refusal: UserError | undefined;

  constructor(private readonly named: ReadonlySet<string>) {}

  async find(stdin: Readable | undefined): Promise<void> {
    if (STANDARD_INPUT.some((path) => this.named.has(path))) {
      this.streams.push(stdin ?? process.stdin);
      this.inputs.push(standardInput(this.streams[0]!));
    }
    for (const path of this.named) {
      if (STANDARD_INPUT.includes(path)) continue;
      await this.expand(path).catch((error) => Promise.reject(toReadError(error, path)));
    }
    for (const family of groupRotated([...this.files.values()])) await this.open(family);
    if (this.inputs.length === 0) throw this.refusal ?? this.noLogs();
    if (this.notLogs.length > 0) this.notices.push(notLogs(this.notLogs));
    if (this.unreadable.length > 0) this.notices.push(unreadable(this.unreadable));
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
      for (const special of tree.special) this.notLogs.push(special);
      for (const closed of tree.unreadable) this.unreadable.push(closed);
      this.folders.add(path, tree);
    } else {
      this.streams.push(await openSpecialFile(path, stats));
      this.inputs.push(pipeInput(path, this.streams.at(-1)!));
    }
  }

  private addFile(path: string, stats: Stats): void {
    if (this.named.has(path) || !this.files.has(identityOf(stats))) this.files.set(identityOf(stats), path);
  }

  private async open({ livePath, paths }: Family): Promise<void> {
    const files: LogFile[] = [];
    for (const path of paths) {
      const isNamed = this.named.has(path);
      const verdict = await judgeFile(path, isNamed || paths.length > 1, this.openFiles);
      if (verdict.kind === 'log') files.push(verdict.file);
      else if (verdict.kind === 'empty') this.folders.judgeLater(path);
      else if (verdict.kind !== 'unreadable') this.notLogs.push(path);
      else if (isNamed) throw verdict.error;
      else this.unreadable.push(path);
      // Beside logs, as in `bundle/*`, a binary file is only skipped.
      if (verdict.kind === 'binary' && isNamed) this.refusal ??= verdict.error;
    }
    if (files.length === 0) return;
    const input = new FileInput(livePath, files, this.openFiles);
    this.inputs.push(input);
    this.folders.know(input);
  }

  private noLogs(): UserError {
    const where = [...this.named].join(', ');
    const [closed] = this.unreadable;
    if (closed) return new UserError(`Found no log that can be read in ${where}. Name ${closed} by itself to see why.`);
    return new UserError(`Found no logs in ${where}. A text file is always read when you name it.`);
  }
}
