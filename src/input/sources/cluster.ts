import { spawn } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ByteString } from '../../model/byte-string';
import { UserError } from '../../model/errors';
import type { Notice } from '../../model/notice';
import { MILLISECOND } from '../../model/time';
import { formatBytes } from '../../text/numbers';
import type { Origin, Source, SourceContext, SourceInput } from '../input';
import { originOf } from '../layouts';
import { CONNECT_TIMEOUT_SECONDS } from '../limits';
import { disconnected, lastLine, sourceFailed } from '../messages';
import { SpooledFile, spooledInput } from './spool';

const COMPONENTS = 'kube-apiserver,kube-controller-manager,kube-scheduler';
/** kubeadm and RKE2; kops; OpenShift; Gardener. */
const SELECTORS = {
  kubeadm: `component in (${COMPONENTS},etcd)`,
  kops: `k8s-app in (${COMPONENTS},etcd-manager-main,etcd-manager-events)`,
  openShift: 'app in (openshift-kube-apiserver,kube-controller-manager,openshift-kube-scheduler,etcd)',
  gardener: 'role in (apiserver,controller-manager,scheduler,main,events)',
};
const OPENSHIFT_NAMESPACES = [...COMPONENTS.split(','), 'etcd'].map((component) => `openshift-${component}`);

/** Control planes with no pods, known by their version or address, and the command that gets their logs. */
const WITHOUT_PODS: readonly (readonly [sign: RegExp, why: string])[] = [
  [
    /-eks-|eks\.amazonaws\.com/,
    'EKS keeps its logs in CloudWatch: aws logs tail /aws/eks/NAME/cluster --since 1h | kloupe',
  ],
  [
    /-gke\./,
    `GKE keeps its logs in Cloud Logging: gcloud logging read 'resource.type="k8s_control_plane_component"' --freshness=1h --format=json | kloupe`,
  ],
  [
    /azmk8s\.io/,
    `AKS keeps its logs in Azure Monitor: az monitor log-analytics query -w WORKSPACE --analytics-query 'AKSControlPlane | where TimeGenerated > ago(1h)' | kloupe`,
  ],
  [
    /\+k3s|\+k0s/,
    'k3s and k0s run it as one service, which logs to the journal: kloupe --sudo HOST:, or kloupe --node there',
  ],
];
const ON_THE_NODE = 'Read the logs on a control-plane node: kloupe --sudo HOST:, or kloupe --node there.';

/** What kubectl itself writes to standard error, as against a credential plugin. */
const OWN_MESSAGE = /^([EWI]\d{4} |error|Error|Unable|The connection|Warning|No resources)/;
const STAMP = /^\d{4}-\d\d-\d\dT\S+/;

const PARALLEL_DOWNLOADS = 4;
const RETRY_MS = 2000;
const RELIST_MS = 30_000;

interface Pod {
  readonly metadata: { readonly name: string; readonly namespace: string };
  readonly spec: { readonly nodeName?: string; readonly containers: readonly { name: string }[] };
  readonly status?: { readonly containerStatuses?: readonly { name: string; restartCount?: number }[] };
}

/** kubectl failed. The message is its last line. */
class KubectlError extends Error {}

/** The control-plane pods' logs, through the user's kubectl. */
export class ClusterSource implements Source {
  private readonly kubectl: Kubectl;
  private readonly containers = new Map<string, ContainerLog>();
  private searches: (readonly [namespace: string, selector: string])[] = [];
  private listedAt = Date.now();
  private bytes = 0;

  constructor(private readonly context: SourceContext) {
    this.kubectl = new Kubectl(context);
  }

  async open(): Promise<SourceInput[]> {
    const containers = this.addContainers(await this.findPods());
    const queue = [...containers];
    const failures: string[] = [];
    const download = async (): Promise<void> => {
      for (let container; (container = queue.shift());) {
        const failure = await container.download((bytes) =>
          this.context.progress(`Reading ${containers.length} containers: ${formatBytes((this.bytes += bytes))}`),
        );
        if (failure) failures.push(failure);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, download));
    if (failures.length > 0 && this.bytes === 0) throw new UserError(failures[0]);
    for (const failure of failures) this.context.notice(sourceFailed(failure));
    return containers.map((container) => container.toInput());
  }

  async poll(): Promise<SourceInput[]> {
    let added: ContainerLog[] = [];
    if (Date.now() - this.listedAt > RELIST_MS) {
      // The containers' own streams tell of an apiserver that is down.
      added = this.addContainers(await this.listPods().catch(() => []));
      this.listedAt = Date.now();
    }
    for (const container of this.containers.values()) container.follow();
    return added.map((container) => container.toInput());
  }

  close(): void {
    this.kubectl.close();
  }

  private async findPods(): Promise<Pod[]> {
    const { namespace } = this.context.options;
    const attempts = namespace
      ? [Object.values(SELECTORS).map((selector) => [namespace, selector] as const)]
      : [
          [['kube-system', SELECTORS.kubeadm] as const],
          [['kube-system', SELECTORS.kops] as const],
          OPENSHIFT_NAMESPACES.map((namespace) => [namespace, SELECTORS.openShift] as const),
        ];
    let refusal: string | undefined;
    for (this.searches of attempts) {
      try {
        const pods = await this.listPods();
        if (pods.length > 0) return pods;
      } catch (error) {
        if (!(error instanceof KubectlError)) throw error;
        if (!/forbidden/i.test(error.message))
          throw new UserError(`Cannot list the cluster's pods. ${explain(error.message)}`);
        refusal ??= error.message;
      }
    }
    const ask = (...args: string[]): Promise<string> => this.kubectl.ask(args).catch(() => '');
    const signs =
      (await ask('get', '--raw=/version')) + (await ask('config', 'view', '--minify', '-o=jsonpath={..server}'));
    const why = WITHOUT_PODS.find(([sign]) => sign.test(signs))?.[1];
    if (why) throw new UserError(`This cluster's control plane has no pods. ${why}`);
    if (refusal && (namespace || refusal.includes('kube-system')))
      throw new UserError(`Cannot list the cluster's pods. ${explain(refusal)}`);
    throw new UserError(`Found no control-plane pods${namespace ? ` in ${namespace}` : ''}. ${ON_THE_NODE}`);
  }

  /** One call after another, since the first may ask the user to log in. */
  private async listPods(): Promise<Pod[]> {
    const pods: Pod[] = [];
    for (const [namespace, selector] of this.searches) {
      const list = await this.kubectl.ask([
        'get',
        'pods',
        `--namespace=${namespace}`,
        `--selector=${selector}`,
        '-o=json',
      ]);
      pods.push(...(JSON.parse(list) as { items: Pod[] }).items);
    }
    return pods;
  }

  private addContainers(pods: readonly Pod[]): ContainerLog[] {
    const known = this.containers.size;
    for (const pod of pods) {
      for (const { name } of pod.spec.containers) {
        const container = new ContainerLog(pod, name, this.kubectl, this.context);
        if (!this.containers.has(container.path)) this.containers.set(container.path, container);
      }
    }
    return [...this.containers.values()].slice(known);
  }
}

/** kubectl's complaint, and the way out. */
function explain(message: string): string {
  let advice = ON_THE_NODE;
  if (/forbidden/i.test(message))
    advice = `Ask for "list" on pods and "get" on pods/log. ${ON_THE_NODE.replace('Read', 'Or read')}`;
  else if (/Unauthorized|must be logged in|credentials/.test(message))
    advice = 'Log in again, and check with "kubectl get nodes".';
  else if (/localhost:8080|context.*(does not exist|not found)|no such file/.test(message)) {
    advice = 'Choose a cluster with --context or --kubeconfig; "kubectl config get-contexts" lists them.';
  }
  return `kubectl says: ${message}. ${advice}`;
}

class Kubectl {
  readonly closing = new AbortController();
  private readonly flags: string[];
  private hasAnswered = false;

  constructor({ options: { context, kubeconfig } }: SourceContext) {
    this.flags = Object.entries({ context, kubeconfig }).flatMap(([flag, value]) =>
      value === undefined ? [] : `--${flag}=${value}`,
    );
    setMaxListeners(0, this.closing.signal);
  }

  async ask(args: readonly string[]): Promise<string> {
    const pieces: Buffer[] = [];
    for await (const bytes of this.run([...args, `--request-timeout=${CONNECT_TIMEOUT_SECONDS}s`])) pieces.push(bytes);
    return Buffer.concat(pieces).toString();
  }

  /** Throws a KubectlError after the output, if it failed. */
  async *run(args: readonly string[]): AsyncGenerator<Buffer> {
    // Only the first call has the terminal, for a credential plugin's prompts.
    const mayPrompt = !this.hasAnswered;
    const child = spawn('kubectl', [...args, ...this.flags], {
      stdio: [mayPrompt && process.stdin.isTTY ? 'inherit' : 'ignore', 'pipe', 'pipe'],
      detached: !mayPrompt,
      signal: this.closing.signal,
    });
    const ended = once(child, 'close').catch((error: NodeJS.ErrnoException) => [error.code]);
    let errors = '';
    child.stderr.on('data', (bytes: Buffer) => {
      errors = (errors + bytes).slice(-2000);
      if (mayPrompt && process.stderr.isTTY && !OWN_MESSAGE.test(bytes.toString())) process.stderr.write(bytes);
    });
    try {
      yield* child.stdout;
      const [status] = await ended;
      if (status === 'ENOENT')
        throw new UserError(`--cluster needs kubectl on the PATH. ${ON_THE_NODE.replace('Read', 'Or read')}`);
      if (status !== 0) throw new KubectlError(lastLine(errors) || `it ended with status ${status}`);
    } finally {
      this.hasAnswered = true;
      child.kill();
    }
  }

  close(): void {
    this.closing.abort();
  }
}

/** One container's runs. The kubelet's time on each line tells what a later request repeats. */
class ContainerLog {
  readonly path: string;
  private readonly origin: Origin;
  private readonly file: SpooledFile;
  private readonly live = new PassThrough();
  private readonly args: string[];
  private readonly hasRestarted: boolean;
  /** The time of the last line, and how many lines had it. */
  private last = { time: '', count: 0 };
  private isFollowed = false;

  constructor(
    { metadata: { name: pod, namespace }, spec, status }: Pod,
    container: string,
    private readonly kubectl: Kubectl,
    private readonly context: SourceContext,
  ) {
    this.path = `${namespace}/${pod}/${container}`;
    this.origin = originOf({ namespace, pod, container, node: spec.nodeName });
    this.file = new SpooledFile(this.path, Date.now() * MILLISECOND, context.spool);
    this.args = ['logs', `pod/${pod}`, `--namespace=${namespace}`, `--container=${container}`, '--timestamps'];
    this.hasRestarted = status?.containerStatuses?.some((it) => it.name === container && it.restartCount) ?? false;
  }

  /** Returns what went wrong, if anything did. */
  async download(count: (bytes: number) => void): Promise<string | undefined> {
    const keep = (bytes: Buffer): void => (this.file.append(bytes), count(bytes.length));
    const previous = this.hasRestarted ? await this.read(['--previous'], keep) : undefined;
    const failure = (await this.read([], keep)) ?? previous;
    return failure && `Cannot read all of ${this.origin.label}. ${explain(failure)}`;
  }

  toInput(): SourceInput {
    return spooledInput(
      [this.file],
      { path: this.path, files: [], origin: this.origin, isFromFolder: false },
      this.live,
    );
  }

  follow(): void {
    if (!this.isFollowed) this.keepFollowing().catch(() => undefined);
    this.isFollowed = true;
  }

  /** A stream ends whenever the container or the apiserver restarts. What it missed is then in the previous run's log. */
  private async keepFollowing(): Promise<void> {
    const { signal } = this.kubectl.closing;
    const pass = async (bytes: Buffer): Promise<void> =>
      void (this.live.write(bytes) || (await once(this.live, 'drain', { signal })));
    let notice: Notice | undefined;
    for (; ; await sleep(RETRY_MS, undefined, { signal })) {
      let failure = await this.read(['--previous'], pass);
      if (!failure) {
        // A stream that stays open is the only sign of a quiet container.
        const timer = setTimeout(() => notice && (this.context.withdraw(notice), (notice = undefined)), RETRY_MS / 2);
        failure = await this.read(['--follow'], pass).finally(() => clearTimeout(timer));
      }
      if (signal.aborted) return;
      if (failure && !notice) this.context.notice((notice = disconnected(this.origin.label, failure)));
      else if (!failure && notice) notice = void this.context.withdraw(notice);
    }
  }

  /** Passes on the whole lines that are new. Returns kubectl's complaint, unless it is that there is no such run. */
  private async read(flags: string[], pass: (bytes: Buffer) => void | Promise<void>): Promise<string | undefined> {
    const { time, count } = this.last;
    let repeats = count;
    let isNew = time === '';
    let rest: ByteString = '';
    const take = async (text: ByteString): Promise<void> => {
      const lines = text.split(/(?<=\n)/).filter((line) => {
        const stamp = STAMP.exec(line)?.[0];
        // The kubelet says so in the log itself when a run's file is gone.
        if (!stamp) return isNew && !/^(unable to retrieve|failed to try resolving)/.test(line);
        const order = isNew ? 1 : compareTimes(stamp, time);
        isNew = order > 0 || (order === 0 && repeats-- <= 0);
        if (isNew) this.last = { time: stamp, count: stamp === this.last.time ? this.last.count + 1 : 1 };
        return isNew;
      });
      if (lines.length > 0) await pass(Buffer.from(lines.join(''), 'latin1'));
    };
    try {
      for await (const bytes of this.kubectl.run([...this.args, ...flags, ...(time ? [`--since-time=${time}`] : [])])) {
        const end = bytes.lastIndexOf('\n') + 1;
        if (end > 0) await take(rest + bytes.toString('latin1', 0, end));
        rest = (end > 0 ? '' : rest) + bytes.toString('latin1', end);
      }
      if (rest !== '') await take(`${rest}\n`);
    } catch (error) {
      if (!(error instanceof KubectlError)) throw error;
      if (!error.message.includes('(BadRequest)')) return error.message;
    }
    return undefined;
  }
}

/** To the nanosecond, whatever their zones and numbers of digits. */
function compareTimes(a: string, b: string): number {
  const fractionOf = (time: string): number => Number(/\.\d+/.exec(time)?.[0] ?? 0);
  return Date.parse(a) - Date.parse(b) || fractionOf(a) - fractionOf(b);
}
