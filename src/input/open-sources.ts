import { lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { UserError } from '../model/errors';
import type { Notice } from '../model/notice';
import { plural } from '../text/numbers';
import { attempt } from './attempt';
import type { Source, SourceContext, SourceInput, SourceListener, SourceOptions } from './input';
import { sourceFailed } from './messages';
import { displayNames } from './names';
import { FileSource } from './sources/files/source';
import { Spool } from './sources/spool';

const POLL_MS = 1000;
const OPENSEARCH = /^opensearch\+https?:\/\//;
/** `[user@]host:[path]`. It cannot start with a dash, and so cannot be an option of ssh. */
const HOST = /^((?:\w[\w.@+-]*@)?(?:\w[\w.-]*|\[[\da-f:]+\])):(?!\/\/)(.*)$/is;

/** Whether opening these would make a connection or run a program. */
export function reachesOut(spellings: readonly string[], options: SourceOptions): boolean {
  return options.node === true || wantsCluster(options) || spellings.some(isRemote);
}

/** An existing path always wins over a host's or an index's spelling. */
export function isRemote(spelling: string): boolean {
  return (OPENSEARCH.test(spelling) || HOST.test(spelling)) && !attempt(() => lstatSync(spelling));
}

function wantsCluster({ cluster, context, kubeconfig, namespace }: SourceOptions): boolean {
  return cluster === true || (context ?? kubeconfig ?? namespace) !== undefined;
}

/** Everything that the user named, as one list of inputs. */
export class Sources {
  readonly spool: Spool;
  private readonly spellings: readonly string[];
  private readonly sources: Source[] = [];
  private readonly all: SourceInput[] = [];
  private readonly names = new Set<string>();
  private readonly polling = new Set<Source>();
  private readonly context: SourceContext;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    spellings: readonly string[],
    private readonly options: SourceOptions,
    private readonly listener: SourceListener,
  ) {
    const isEmpty = spellings.length === 0 && !options.node && !wantsCluster(options);
    this.spellings = isEmpty ? ['-'] : [...new Set(spellings)];
    this.spool = new Spool(options.maxBytes);
    this.context = { ...listener, options, spool: this.spool, add: (inputs) => this.add(inputs) };
  }

  /** "apiserver.log", "stdin", "5 files". */
  get title(): string {
    const { all, spellings } = this;
    const [first] = spellings;
    if (all.length === 1) return all[0]!.origin?.label ?? displayNames([all[0]!.path])[0]!;
    const files = new Set(all.flatMap(({ files }) => files));
    if (spellings.length === 1 && files.has(first!)) return basename(first!);
    const areFiles = all.length > 0 && all.every(({ files, isPipe }) => !isPipe && files.length > 0);
    return areFiles ? plural(files.size, 'file') : plural(all.length, 'input');
  }

  /** Whether following can bring further inputs. */
  get canGrow(): boolean {
    return this.sources.some((source) => source.poll);
  }

  /**
   * Returns a notice for each source that failed while others opened. Throws a UserError if a path cannot be read, or if
   * no source has a log. When following, there may be no input yet.
   */
  async open(): Promise<Notice[]> {
    const remote = this.spellings.filter(isRemote);
    const paths = this.spellings.filter((spelling) => !remote.includes(spelling));
    const others = await this.remoteSources(remote);
    const found: SourceInput[][] = [];
    if (paths.length > 0) {
      this.sources.push(new FileSource(paths, this.context));
      found.push(await this.sources[0]!.open());
    }
    this.sources.push(...others);
    const failures: UserError[] = [];
    for (const [index, result] of (await Promise.allSettled(others.map((source) => source.open()))).entries()) {
      if (result.status === 'fulfilled') found.push(result.value);
      else if (!(result.reason instanceof UserError)) throw result.reason;
      else {
        failures.push(result.reason);
        this.sources.splice(this.sources.indexOf(others[index]!), 1)[0]!.close();
      }
    }
    if (found.length === 0) throw new UserError(failures.map(({ message }) => message).join(' '));
    this.add(found.flat());
    return failures.map(({ message }) => sourceFailed(message));
  }

  setFollowing(on: boolean): void {
    clearInterval(this.timer);
    if (on && this.canGrow)
      this.timer = setInterval(() => this.sources.forEach((source) => this.poll(source)), POLL_MS);
  }

  close(): void {
    this.setFollowing(false);
    for (const source of this.sources.splice(0)) source.close();
    this.spool.close();
  }

  /** Their code is loaded only when it is needed. */
  private async remoteSources(spellings: readonly string[]): Promise<Source[]> {
    const { options, context } = this;
    const urls = spellings.filter((spelling) => OPENSEARCH.test(spelling));
    const hosts = new Map<string | undefined, string[]>(options.node ? [[undefined, ['']]] : []);
    for (const spelling of spellings) {
      const [, host, path] = HOST.exec(spelling) ?? [];
      if (host) hosts.set(host, [...(hosts.get(host) ?? []), path!]);
    }
    if (options.where !== undefined && urls.length === 0) {
      throw new UserError('--where is for an OpenSearch index. To filter any other input, use --query.');
    }
    if ((options.sudo || options.root !== undefined) && hosts.size === 0) {
      throw new UserError(`${options.sudo ? '--sudo' : '--root'} is for --node, or for a host such as cp1:.`);
    }
    const sources: Source[] = [];
    if (hosts.size > 0) sources.push(...(await import('./sources/host/source')).hostSources(hosts, context));
    if (wantsCluster(options)) sources.push(new (await import('./sources/cluster/source')).ClusterSource(context));
    for (const url of urls)
      sources.push(new (await import('./sources/opensearch/source')).OpenSearchSource(url, context));
    return sources;
  }

  /** A slow source holds up neither the others nor the reading. */
  private poll(source: Source): void {
    if (!source.poll || this.polling.has(source)) return;
    this.polling.add(source);
    source.poll().then(
      (inputs) => {
        this.polling.delete(source);
        if (this.sources.includes(source)) this.add(inputs);
      },
      (error: Error) => {
        if (this.sources.includes(source)) this.listener.notice(sourceFailed(error.message));
      },
    );
  }

  private add(found: readonly SourceInput[]): void {
    if (found.length === 0) return;
    const rankOf = ({ origin }: SourceInput): number => Math.min(origin?.rank ?? Infinity, Number.MAX_SAFE_INTEGER);
    const added = found.toSorted((a, b) => rankOf(a) - rankOf(b));
    for (const input of added) this.all.push(input);
    const shortNames = displayNames(this.all.map(({ path }) => path)).slice(-added.length);
    this.listener.add(
      added.map((input, index) =>
        Object.assign(input, { name: this.claim(input.origin?.label ?? shortNames[index]!) }),
      ),
    );
  }

  private claim(label: string): string {
    let name = label;
    for (let count = 2; this.names.has(name); count++) name = `${label}#${count}`;
    this.names.add(name);
    return name;
  }
}
