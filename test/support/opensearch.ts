import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from './sshd';

/** A conda environment with `opensearch` and `openjdk`. */
const PREFIX = process.env.KLOUPE_OPENSEARCH;
const NOBODY = 65534;

export const hasOpenSearch = Boolean(PREFIX);

/** A real server on loopback, with a home of its own. It refuses to run as root. */
export async function startOpenSearch() {
  const home = mkdtempSync(join(tmpdir(), 'kloupe-opensearch-'));
  const installed = join(PREFIX, 'libexec/opensearch');
  cpSync(installed, home, { recursive: true, dereference: true });
  for (const folder of ['plugins', 'logs', 'tmp']) mkdirSync(join(home, folder), { recursive: true });
  chmodSync(home, 0o755);
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, home]);

  const port = await freePort();
  const settings = {
    'network.host': '127.0.0.1',
    'http.port': port,
    'transport.port': await freePort(),
    'discovery.type': 'single-node',
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  const server = spawn(
    join(home, 'bin/opensearch'),
    Object.entries(settings).map(([name, value]) => `-E${name}=${value}`),
    {
      ...user,
      cwd: home,
      env: {
        PATH: process.env.PATH,
        OPENSEARCH_JAVA_HOME: join(PREFIX, 'lib/jvm'),
        OPENSEARCH_JAVA_OPTS: '-Xms512m -Xmx512m -XX:TieredStopAtLevel=1',
        OPENSEARCH_TMPDIR: join(home, 'tmp'),
      },
    },
  );
  const closed = once(server, 'close');
  await new Promise((resolve, reject) => {
    let log = '';
    for (const stream of [server.stdout, server.stderr])
      stream.on('data', (text) => /\] started\n/.test((log += text)) && resolve());
    closed.then(() => reject(new Error(`OpenSearch did not start: ${log}`)));
  });
  const stop = async () => {
    server.kill('SIGKILL');
    await closed;
    rmSync(home, { recursive: true, force: true });
  };
  return { url: `http://127.0.0.1:${port}`, stop };
}
