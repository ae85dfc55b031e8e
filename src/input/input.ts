import type { Notice } from '../model/notice';
import type { Micros, Zone } from '../model/time';
import type { Writer } from '../model/writer';
import type { Chunks, ReadOptions } from './chunks';
import type { Spool } from './sources/spool';

/** One log as a source gives it: a pipe, a file with its rotated ones, or a container's output. */
export interface SourceInput {
  /** As the user would write it; `stdin` for standard input. */
  readonly path: string;
  /** Its files on this machine, which no export may replace. */
  readonly files: readonly string[];
  /** An input with no origin is named after its path. */
  readonly origin?: Origin;
  /** It was found by a search, not named by the user. */
  readonly isFromFolder: boolean;
  /** A pipe's pause is never its end. Any other input's is, unless it is followed. */
  readonly isPipe: boolean;
  readonly modified: Micros;
  /** In bytes as stored. Unknown for a pipe. */
  readonly size: number | undefined;
  /** Gives its text. To be called once. */
  read(options: ReadOptions): Chunks;
}

export interface Input extends SourceInput {
  /** Short, and distinct from the other inputs' names. */
  readonly name: string;
}

/** What a log's place in a bundle, a host or a cluster says about it. */
export interface Origin {
  /** `cp1/apiserver`, in the form that a journal's streams have too. */
  readonly label: string;
  /** The control plane's components have their order. Anything else, which is a workload, has Infinity. */
  readonly rank: number;
  readonly writer?: Writer;
  /** The zone of the writer's clock, where a bundle states it. */
  readonly zone?: Zone;
  /** It says what was so when a bundle was collected, so its lines with no time come after the logs. */
  readonly isState?: boolean;
}

/** A place where logs lie: this machine's files, a host, a cluster, an index. */
export interface Source {
  /** Any prompt for a password comes and goes within this call. Throws a UserError if nothing can be read. */
  open(): Promise<SourceInput[]>;
  /** Called every second while following. Brings the inputs up to date, and returns those that have appeared. */
  poll?(): Promise<SourceInput[]>;
  close(): void;
}

export interface SourceOptions {
  readonly stdin?: NodeJS.ReadableStream;
  /** How much may be held in memory if no temporary file can be written. */
  readonly maxBytes?: number;
  /** Read this host's control-plane logs. */
  readonly node?: boolean;
  readonly sudo?: boolean;
  /** Where a node's file system is mounted. */
  readonly root?: string;
  /** Read the control-plane pods. Each of the next three, which are kubectl's, implies it. */
  readonly cluster?: boolean;
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly namespace?: string;
  /** A Lucene query for OpenSearch. */
  readonly where?: string;
  /** The window of an index, which cannot be read whole. */
  readonly period?: { readonly since?: Micros; readonly until?: Micros };
}

/** How a source tells what happens, at any time. */
export interface SourceListener<Added = Input> {
  add(inputs: readonly Added[]): void;
  notice(notice: Notice): void;
  withdraw(notice: Notice): void;
  /** Undefined means that there is nothing under way. */
  progress(text: string | undefined): void;
  isFollowing(): boolean;
}

export interface SourceContext extends SourceListener<SourceInput> {
  readonly options: SourceOptions;
  readonly spool: Spool;
}
