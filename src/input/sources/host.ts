import { hostname } from 'node:os';
import { PassThrough } from 'node:stream';
import { UserError } from '../../model/errors';
import { MILLISECOND, SECOND } from '../../model/time';
import { formatCount } from '../../text/numbers';
import { type Chunks, type ReadOptions } from '../chunks';
import { decompress } from '../decompress';
import { HostInput } from '../follow/host-input';
import type { Source, SourceContext, SourceInput } from '../input';
import { Bundle, joinRuns, originOf, toLogs, type Log } from '../layouts';
import { MAX_JOURNAL_LINES } from '../limits';
import { copiesSkipped, lastLine, notLogs, sourceFailed } from '../messages';
import { HostFiles, type HostFile } from './host-files';
import { judgeHead } from './judge';
import { Connection, quote } from './shell';
import { SpooledFile, spooledInput } from './spool';

/** Where kubeadm, RKE2, k3s, kops and OpenShift keep the control plane's logs and the audit log. */
const NODE_PATHS = [
  ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'etcd'].flatMap((component) => [
    `/var/log/pods/kube-system_${component}-*`,
    `/var/log/pods/openshift-${component}_*${component}-*`,
    `/var/log/${component}*.log*`,
  ]),
  '/var/log/kubernetes',
  '/var/log/kube-audit',
  '/var/log/kube-apiserver/audit*',
  '/var/lib/rancher/*/server/logs/audit*',
  '/var/lib/rancher/rke2/agent/logs/kubelet*',
];
const MANIFESTS = [
  '/etc/kubernetes/manifests/kube-apiserver*',
  '/var/lib/rancher/rke2/agent/pod-manifests/kube-apiserver*',
];
/** A pattern finds nothing in a folder that is closed to the user, which must not pass for an empty one. */
const GUARDED_FOLDERS = ['/var/log/pods', '/var/lib/rancher/k3s/server', '/var/lib/rancher/rke2/server'];
const UNITS = [
  ...['kubelet', 'k3s', 'rke2-server', 'k0scontroller', 'etcd'],
  ...['kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
  ...['snap.microk8s.daemon-kubelite', 'snap.microk8s.daemon-k8s-dqlite'],
];

/** A source for each host's paths. No host is this machine, and an empty path is the control plane's logs. */
export function hostSources(hosts: ReadonlyMap<string | undefined, string[]>, context: SourceContext): Source[] {
  const entries = [...hosts].map(([host, paths]) => {
    const name = host?.replace(/^.*@/, '') ?? hostname();
    return { paths, connection: new Connection(host, name, context) };
  });
  let connecting: Promise<Map<Connection, unknown>> | undefined;
  const connections = entries.map(({ connection }) => connection);
  return entries.map(
    ({ paths, connection }) =>
      new HostSource(connection, paths, context, async () => {
        const failure = (await (connecting ??= connectAll(connections, context))).get(connection);
        if (failure) throw failure;
      }),
  );
}

/** All at once, so that dead hosts are waited for together; then, one by one, those that need a prompt. Returns the failures. */
async function connectAll(
  connections: readonly Connection[],
  context: SourceContext,
): Promise<Map<Connection, unknown>> {
  const failures = new Map<Connection, unknown>();
  const pending = new Set(connections);
  const show = (): void =>
    context.progress(pending.size > 0 ? `Connecting to ${[...pending].map(({ name }) => name).join(', ')}` : undefined);
  const connect = (connection: Connection, mayPrompt: boolean): Promise<unknown> =>
    connection.connect(mayPrompt).catch((error) => failures.set(connection, error));
  show();
  const settled = await Promise.all(
    connections.map((connection) => connect(connection, false).finally(() => (pending.delete(connection), show()))),
  );
  for (const [index, connection] of connections.entries()) if (!settled[index]) await connect(connection, true);
  return failures;
}

class HostSource implements Source {
  private files!: HostFiles;
  private readonly inputs = new Map<string, HostInput>();
  private readonly appeared: SourceInput[] = [];
  private readonly journals: Journal[] = [];
  private readonly closed = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly paths: readonly string[],
    private readonly context: SourceContext,
    private readonly connect: () => Promise<void>,
  ) {}

  async open(): Promise<SourceInput[]> {
    const { connection, context, paths } = this;
    await this.connect();
    context.progress(`Looking for logs on ${connection.name}`);
    const isNode = paths.includes('');
    const named = paths.filter(Boolean);
    this.files = new HostFiles(connection, named, isNode ? await this.findNodePaths() : [], context.options.root);
    const { files, missing, closed } = await this.files.list();
    const inputs = [...this.update(files, true), ...(await this.openArchives(files))];
    if (isNode) inputs.push(...(await this.openJournals()));
    for (const path of closed) this.closed.add(path);

    const problems = missing.map((path) => `Cannot read ${connection.name}:${path}: no such file or folder.`);
    if (this.closed.size > 0) {
      const [first, ...more] = this.closed;
      const others = more.length > 0 ? ` and ${formatCount(more.length)} more` : '';
      problems.push(`Cannot read ${first}${others} on ${connection.name}: permission denied. Add --sudo.`);
    }
    if (inputs.length === 0) throw new UserError(problems.join(' ') || this.whyEmpty(files));
    for (const problem of problems) context.notice(sourceFailed(problem));
    return inputs;
  }

  async poll(): Promise<SourceInput[]> {
    await this.relist();
    for (const journal of this.journals) await journal.poll();
    return this.appeared.splice(0);
  }

  close(): void {
    this.connection.close();
  }

  private async relist(): Promise<void> {
    this.appeared.push(...this.update((await this.files.list()).files, false));
  }

  /** The usual places, and wherever the apiserver's manifest sends the audit log. */
  private async findNodePaths(): Promise<string[]> {
    const root = quote(this.context.options.root ?? '');
    const { output } = await this.connection.run(`
      for folder in ${GUARDED_FOLDERS.join(' ')}; do [ ! -d ${root}$folder ] || [ -r ${root}$folder ] || echo "closed $folder"; done
      cat ${MANIFESTS.map((path) => root + path).join(' ')}`);
    const text = output.toString();
    for (const [, folder] of text.matchAll(/^closed (.*)/gm)) this.closed.add(folder!);
    const audit = /--audit-log-path=(\/[^\s"',]+?)(\.\w+)?(?=[\s"',])/.exec(text);
    return audit ? [...NODE_PATHS, `${audit[1]}*`] : NODE_PATHS;
  }

  /** Tells each input what its files are, and returns the new inputs. */
  private update(files: readonly HostFile[], isFirst: boolean): SourceInput[] {
    const { connection, context } = this;
    const bundle = new Bundle(
      files.map(({ path }) => path),
      connection.name,
    );
    const skipped: string[] = [];
    const found = toLogs(files, bundle).flatMap((log): Log<HostFile>[] => {
      const isTrusted = log.files.length > 1 || log.files[0]!.role === 'named';
      const kept = log.files.filter(({ path, head, role }) => {
        const { kind } = judgeHead(path, head, isTrusted);
        const isOpened = kind === 'log' || kind === 'empty' || (kind === 'archive' && role === 'named');
        if (!isOpened && role !== 'beside') skipped.push(path);
        return kind === 'log';
      });
      return kept.length > 0 ? [{ ...log, files: kept }] : [];
    });
    const { logs, copies } = joinRuns(found);
    if (isFirst && skipped.length > 0) context.notice(notLogs(skipped));
    if (isFirst && copies.length > 0) context.notice(copiesSkipped(copies.map(({ path }) => path)));
    const added: HostInput[] = [];
    for (const log of logs) {
      const { key } = log.place!;
      if (this.inputs.has(key)) this.inputs.get(key)!.update(log.files);
      else if (log.files.some(({ role }) => role !== 'beside') && (isFirst || !this.isRead(log))) {
        added.push(new HostInput(log, this.files, () => this.relist()));
        this.inputs.set(key, added.at(-1)!);
      }
    }
    return added;
  }

  /** Whether it could be a log that has been read, renamed or copied. */
  private isRead({ files }: Log<HostFile>): boolean {
    return files.every((file) => file.size === 0 || [...this.inputs.values()].some((input) => input.knows(file)));
  }

  private async openArchives(files: readonly HostFile[]): Promise<SourceInput[]> {
    const inputs: SourceInput[] = [];
    for (const file of files) {
      if (file.role !== 'named' || judgeHead(file.path, file.head, true).kind !== 'archive') continue;
      const path = `${this.connection.name}:${file.path}`;
      const { openArchive } = await import('./archive');
      const { modified, size } = file;
      const content = (options: ReadOptions): Chunks =>
        decompress(
          this.files.read(file, 0, options, () => false),
          path,
          options,
        );
      inputs.push(...(await openArchive({ path, modified, size, content }, this.context)));
    }
    return inputs;
  }

  private async openJournals(): Promise<SourceInput[]> {
    const inputs: SourceInput[] = [];
    for (const unit of UNITS) {
      const journal = new Journal(unit, this.connection, this.context);
      const input = await journal.open();
      if (journal.isClosed) this.closed.add('the journal');
      if (!input) continue;
      this.journals.push(journal);
      inputs.push(input);
    }
    return inputs;
  }

  private whyEmpty(files: readonly HostFile[]): string {
    const { name } = this.connection;
    for (const { path, head, role } of files) {
      const verdict = judgeHead(`${name}:${path}`, head, true);
      if (role === 'named' && verdict.kind === 'binary') return verdict.error.message;
    }
    return this.paths.includes('')
      ? `Found no control-plane logs on ${name}. Run it on a control-plane node, or name a path.`
      : `Found no logs in ${name}:${this.paths.join(', ')}. A text file is always read when you name it.`;
  }
}

/** One unit's journal. Its cursor says where to go on, so no entry is lost or doubled. */
class Journal {
  /** Whether the user may not see all of it. */
  isClosed = false;
  private readonly live = new PassThrough();
  private cursor: string | undefined;

  constructor(
    private readonly unit: string,
    private readonly connection: Connection,
    private readonly context: SourceContext,
  ) {}

  async open(): Promise<SourceInput | undefined> {
    const { unit, connection, context } = this;
    const since = context.options.period?.since;
    const text = await this.read(
      since === undefined ? `--lines=${MAX_JOURNAL_LINES}` : `--since=@${Math.floor(since / SECOND)}`,
    );
    if (text === '') return undefined;
    const origin = originOf({ unit: unit.replace('snap.microk8s.daemon-', ''), node: connection.name });
    if (since === undefined && text.split('\n').length > MAX_JOURNAL_LINES) {
      const part = `Only the last ${formatCount(MAX_JOURNAL_LINES)} entries of ${origin.label}'s journal were read.`;
      context.notice({ kind: 'window-assumed', label: 'journal cut', text: `${part} Go further back with --since.` });
    }
    const path = `${connection.name}:${unit}.service`;
    const file = new SpooledFile(path, Date.now() * MILLISECOND, context.spool);
    file.append(Buffer.from(text, 'latin1'));
    return spooledInput([file], { path, files: [], origin, isFromFolder: true }, this.live);
  }

  async poll(): Promise<void> {
    if (this.live.writableNeedDrain || this.cursor === undefined) return;
    const text = await this.read(`--after-cursor=${this.cursor}`);
    if (text !== '') this.live.write(text, 'latin1');
  }

  private async read(start: string): Promise<string> {
    const { root } = this.context.options;
    const flags = [`--unit=${this.unit}`, start, ...(root ? [`--root=${root}`] : [])].map(quote).join(' ');
    const { output, errors } = await this.connection.run(
      `! command -v journalctl >/dev/null || journalctl --no-pager --all --output=short-iso-precise --show-cursor ${flags}`,
    );
    const text = output.toString('latin1');
    if (/permission|not seeing messages/i.test(errors)) this.isClosed = true;
    else if (/Failed|Unknown|unrecognized/.test(errors)) {
      this.context.notice(sourceFailed(`Cannot read the journal on ${this.connection.name}: ${lastLine(errors)}.`));
    }
    this.cursor = /^-- cursor: (.+)\n$/m.exec(text.slice(-1000))?.[1] ?? this.cursor;
    return text.replace(/^-- .*\n/gm, '');
  }
}
