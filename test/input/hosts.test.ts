import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { connect, createServer } from 'node:net';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isRemote, reachesOut } from '../../src/input/open-sources';
import {
  eventsByInput,
  fileOf,
  folderOf,
  klog,
  labelsOf,
  loaded,
  noticesOf,
  programsOf,
  range,
  rawOf,
  scratchFolder,
  setEnv,
  stamped,
  waiting,
} from '../support/inputs';
import { findInstalled } from '../support/installed';
import { freePort, hasSsh, startSshd } from '../support/sshd';

const APISERVER = 'var/log/pods/kube-system_kube-apiserver-node_3d/kube-apiserver';

/** Prints the lines of ROOT/UNIT.journal, whose numbers are the cursors. */
const JOURNALCTL = String.raw`
  after=0
  for flag do case $flag in --unit=*) unit=${'${flag#*=}'};; --root=*) root=${'${flag#*=}'};; --after-cursor=*) after=${'${flag#*=}'};; esac; done
  [ -f "$root/$unit.journal" ] || exec echo '-- No entries --'
  awk "NR > $after; END { print \"-- cursor: \" NR }" "$root/$unit.journal"`;

const nodeRoot = () =>
  folderOf({
    [`${APISERVER}/0.log`]: stamped(0, 2),
    [`${APISERVER}/1.log`]: stamped(2, 4),
    'var/log/pods/default_web_1f/web/0.log': stamped(90, 91),
    'etc/kubernetes/manifests/kube-apiserver.yaml': '    - --audit-log-path=/srv/audit/audit.log\n',
    'srv/audit/audit.log': klog(4, 5),
    'kubelet.journal': klog(5, 6),
  });

/**
 * cp1 and cp2 are an sshd behind a link that can be cut, and cp2 is set up for interactive logins. Any other host refuses
 * connections.
 */
async function startHosts() {
  const home = scratchFolder();
  const programs = programsOf({
    journalctl: JOURNALCTL,
    sudo: `echo "sudo $*" >> ${home}/sudo-calls; shift; exec "$@"`,
  });
  const sshd = await startSshd(home, {
    ForceCommand: `cd ${home} && PATH=${programs}:$PATH && eval "$SSH_ORIGINAL_COMMAND"`,
  });
  const sockets = new Set();
  const link = {
    isUp: true,
    bytes: 0,
    cutAfter: Infinity,
    home,
    cut: () => sockets.forEach((socket) => socket.destroy()),
  };
  const relay = createServer((client) => {
    if (!link.isUp) return client.destroy();
    const server = connect(sshd.port, '127.0.0.1');
    for (const socket of [client, server]) sockets.add(socket.on('error', () => undefined));
    client.pipe(server).pipe(client);
    server.on(
      'data',
      ({ length }) => (link.bytes += length) > link.cutAfter && ((link.cutAfter = Infinity), link.cut()),
    );
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  onTestFinished(() => (link.cut(), relay.close(), void sshd.stop()));
  const config = fileOf(
    `Host cp1 cp2\n Port ${relay.address().port}\nHost cp2\n RemoteCommand tmux attach\n RequestTTY force\nHost *\n HostName 127.0.0.1\n Port ${await freePort()}\n`,
  );
  const ssh = `exec ${findInstalled('ssh')} ${sshd.clientArgs.join(' ')} -F ${config} "$@"`;
  setEnv({ PATH: `${programsOf({ ssh })}:${process.env.PATH}` });
  return link;
}

const expectLog = (load, text) => expect.poll(() => rawOf(load.store)).toBe(text);

describe.skipIf(!hasSsh)('over ssh', () => {
  test('a file comes compressed, and nothing is left on the host', async () => {
    const link = await startHosts();
    const before = readdirSync(link.home);
    const log = klog(0, 90_000);
    const load = await loaded({ inputs: [`cp1:${fileOf(log, 'x.log')}`] });

    expect(rawOf(load.store) === log).toBe(true);
    expect([load.title, load.bytesRead, load.totalBytes]).toEqual(['cp1/x.log', log.length, log.length]);
    expect(link.bytes).toBeLessThan(log.length / 5);
    expect(readdirSync(link.home)).toEqual(before);
  });

  test('a pattern joins rotated files, and a path is relative to the home folder', async () => {
    const { home } = await startHosts();
    writeFileSync(join(home, 'a.log.2.gz'), gzipSync(klog(0, 2)));
    writeFileSync(join(home, 'a.log.1'), klog(2, 4).trimEnd());
    writeFileSync(join(home, 'a.log'), klog(4, 6));

    expect(rawOf((await loaded({ inputs: ['cp1:~/a.log*'] })).store)).toBe(klog(0, 6));
    expect(rawOf((await loaded({ inputs: ['cp1:a.log'] })).store)).toBe(klog(4, 6));
  });

  test('in a folder, rotated files that overlap count once, and a dead link is named', async () => {
    await startHosts();
    const folder = folderOf({ 'a.log.1': klog(0, 9), 'a.log': klog(4, 12) });
    symlinkSync('gone', join(folder, 'b.log'));
    const load = await loaded({ inputs: [`cp1:${folder}`] });

    expect([rawOf(load.store), labelsOf(load)]).toEqual([klog(0, 12), ['logs missing', 'overlap counted once']]);
  });

  test('an archive on a host is opened', async () => {
    await startHosts();
    const path = fileOf(execFileSync('tar', ['cz', '-C', folderOf({ 'a.log': klog(0, 3) }), '.']), 'b.tgz');

    expect(rawOf((await loaded({ inputs: [`cp1:${path}`] })).store)).toBe(klog(0, 3));
  });

  test.each([
    '-n.log',
    'a b.log',
    `it's "x".log`,
    '$(touch made)`touch made`;touch made.log',
    'a[1]*\\.log',
    'журнал.log',
  ])('the path %s stays text', async (name) => {
    const { home } = await startHosts();
    writeFileSync(join(home, name), klog(0, 2));

    expect(rawOf((await loaded({ inputs: [`cp1:${name}`] })).store)).toBe(klog(0, 2));
    await expect(loaded({ inputs: [`cp1:${name}?x`] })).rejects.toThrow('no such file or folder');
    expect(existsSync(join(home, 'made'))).toBe(false);
  });

  test('hosts with no path give their control planes, and one that is down is named', async () => {
    await startHosts();
    const load = await loaded({ inputs: ['cp1:', 'cp2:', 'cp3:'], root: nodeRoot() });
    const eventsOn = (host) => ({
      [`${host}/apiserver`]: range(0, 4),
      [`${host}/audit`]: [4],
      [`${host}/kubelet`]: [5],
    });

    expect(eventsByInput(load)).toEqual({ ...eventsOn('cp1'), ...eventsOn('cp2') });
    expect(noticesOf(load)).toMatchObject([{ kind: 'source-failed', text: expect.stringMatching(/cp3.*refused/) }]);
    await expect(loaded({ inputs: ['cp3:'], root: nodeRoot() })).rejects.toThrow(/Cannot reach cp3.*refused/);
  });

  test('--sudo runs one shell through sudo, which may not ask for a password', async () => {
    const { home } = await startHosts();
    await loaded({ inputs: [`cp1:${fileOf(klog(0, 2))}`], sudo: true });

    expect(readFileSync(join(home, 'sudo-calls'), 'utf8')).toBe('sudo -n sh\n');
  });

  test('a load goes on after a drop in the middle', async () => {
    const link = await startHosts();
    link.cutAfter = 600_000;
    const log = klog(0, 150_000);
    const load = await loaded({ inputs: [`cp1:${fileOf(log)}`] });

    expect([rawOf(load.store) === log, link.cutAfter, labelsOf(load)]).toEqual([true, Infinity, []]);
  });

  test('a host that does not come back leaves what was read, and says that the rest is missing', async () => {
    const link = await startHosts();
    link.cutAfter = 600_000;
    const { cut } = link;
    link.cut = () => ((link.isUp = false), cut());
    const load = await loaded({ inputs: [`cp1:${fileOf(klog(0, 150_000))}`] });

    expect(load.store.count).toBeGreaterThan(0);
    expect(
      noticesOf(load)
        .map(({ text }) => text)
        .join(),
    ).toMatch(/Lost cp1.*missing/);
  });

  test('a follow shows a drop, and makes up for the rotations that it missed', async () => {
    const link = await startHosts();
    const path = fileOf(klog(0, 2).slice(0, -5));
    writeFileSync(`${path}.1`, klog(100, 102));
    const load = await waiting({ inputs: [`cp1:${path}`], follow: true });
    link.isUp = false;
    link.cut();
    await expect.poll(() => labelsOf(load)).toEqual(['cp1 disconnected']);
    appendFileSync(path, klog(0, 4).slice(klog(0, 2).length - 5));
    renameSync(`${path}.1`, `${path}.3`);
    writeFileSync(`${path}.2.gz`, gzipSync(readFileSync(path)));
    rmSync(path);
    writeFileSync(`${path}.1`, klog(4, 6));
    writeFileSync(path, klog(6, 8));
    link.isUp = true;

    await expectLog(load, klog(0, 8));
    expect(labelsOf(load)).toEqual([]);
  });

  test('a follow keeps up with copytruncate and late lines, and tells of a truncation with no copy', async () => {
    await startHosts();
    const path = fileOf('');
    const load = await waiting({ inputs: [`cp1:${path}`], follow: true });
    appendFileSync(path, klog(0, 2));
    copyFileSync(path, `${path}.1`);
    writeFileSync(path, klog(2, 4));
    await expectLog(load, klog(0, 4));
    appendFileSync(`${path}.1`, klog(4, 6));
    await expectLog(load, klog(0, 6));
    expect(labelsOf(load)).toEqual([]);
    writeFileSync(path, klog(6, 9));

    await expectLog(load, klog(0, 9));
    expect(labelsOf(load)).toEqual(['input truncated']);
  });
});

describe('--node', () => {
  const useJournalctl = () => setEnv({ PATH: `${programsOf({ journalctl: JOURNALCTL })}:${process.env.PATH}` });

  test('follows a restarted container, a new pod and the journal', async () => {
    useJournalctl();
    const root = nodeRoot();
    const load = await waiting({ inputs: [], node: true, root, follow: true });
    const etcd = join(root, 'var/log/pods/kube-system_etcd-node_2e/etcd/0.log');
    writeFileSync(join(root, APISERVER, '2.log'), stamped(6, 7));
    mkdirSync(dirname(etcd), { recursive: true });
    writeFileSync(etcd, stamped(7, 8));
    appendFileSync(join(root, 'kubelet.journal'), klog(8, 9));
    const host = hostname();

    await expect
      .poll(() => eventsByInput(load))
      .toEqual({
        [`${host}/apiserver`]: [0, 1, 2, 3, 6],
        [`${host}/audit`]: [4],
        [`${host}/etcd`]: [7],
        [`${host}/kubelet`]: [5, 8],
      });
  });

  test.each(['sudo: a password is required', 'sudo-rs: interactive authentication is required'])(
    'lets sudo prompt after "%s"',
    async (refusal) => {
      const sudo = `[ "$1" != -n ] || { echo '${refusal}' >&2; exit 1; }; exec "$@"`;
      setEnv({ PATH: `${programsOf({ sudo, journalctl: JOURNALCTL })}:${process.env.PATH}` });

      expect((await loaded({ inputs: [], node: true, sudo: true, root: nodeRoot() })).store.count).toBe(6);
    },
  );

  test('says when the machine is no control-plane node', async () => {
    useJournalctl();

    await expect(loaded({ inputs: [], node: true, root: scratchFolder() })).rejects.toThrow(
      'Found no control-plane logs',
    );
  });

  test('says when a node has a journal and there is no journalctl to read it', async () => {
    const tools = ['sh', 'ls', 'find', 'head', 'tail', 'cat'].map((name) => [name, `exec ${findInstalled(name)} "$@"`]);
    const root = folderOf({ [`${APISERVER}/0.log`]: stamped(0, 2), 'var/log/journal/1f/system.journal': '' });
    setEnv({ PATH: programsOf(Object.fromEntries(tools)) });

    expect(noticesOf(await loaded({ inputs: [], node: true, root }))[0].text).toContain('journalctl is not installed');
  });

  test('names --sudo when the journal is closed to the user', async () => {
    const journalctl = 'echo "No journal files were opened due to insufficient permissions." >&2';
    setEnv({ PATH: `${programsOf({ journalctl })}:${process.env.PATH}` });
    const load = await loaded({ inputs: [], node: true, root: nodeRoot() });

    expect(noticesOf(load)[0].text).toMatch(/the journal.*permission denied\. Add --sudo/);
  });
});

test.each([
  ['cp1:', true],
  ['me@cp1.example.com:/var/log/*.log', true],
  ['[::1]:a.log', true],
  ['opensearch+https://search:9200/logs-*', true],
  ['-oProxyCommand=x:a.log', false],
  ['cp1;reboot:a.log', false],
  ['./cp1:a.log', false],
  ['https://example.com/a.log', false],
])('%s is remote: %s', (spelling, expected) => {
  expect([isRemote(spelling), reachesOut([spelling], {})]).toEqual([expected, expected]);
});

test('a host that is down is named before the files that were skipped', async () => {
  setEnv({ PATH: programsOf({ ssh: 'echo "Connection refused" >&2' }) });
  const load = await loaded({ inputs: [folderOf({ 'a.log': klog(0, 1), 'notes.md': '' }), 'cp1:'] });

  expect(labelsOf(load)).toEqual(['logs missing', 'files skipped']);
});

test('an existing path wins over a host', () => {
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  process.chdir(folderOf({ 'cp1:a.log': '' }));

  expect(isRemote('cp1:a.log')).toBe(false);
});

test.each([
  [{ sudo: true }, '--sudo is for'],
  [{ where: 'a:b' }, '--where is for'],
])('%j is refused where it would do nothing', async (options, message) => {
  await expect(loaded({ inputs: [fileOf('')], ...options })).rejects.toThrow(message);
});
