import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findInstalled } from './installed';

const SSHD = findInstalled('sshd');

export const hasSsh = Boolean(SSHD && findInstalled('ssh'));

/** A private OpenSSH server on loopback, which lets in only this user, with a key that is made here. */
export async function startSshd(folder, moreSettings = {}) {
  const [hostKey, userKey, knownHosts] = ['host-key', 'user-key', 'known-hosts'].map((name) => join(folder, name));
  for (const key of [hostKey, userKey]) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(knownHosts, `test-server ${readFileSync(`${hostKey}.pub`)}`);
  // As root, sshd needs this folder, which a service manager would make.
  if (process.getuid() === 0 && process.platform === 'linux') mkdirSync('/run/sshd', { recursive: true });

  const port = await freePort();
  const settings = flagsOf({
    ListenAddress: `127.0.0.1:${port}`,
    HostKey: hostKey,
    AuthorizedKeysFile: `${userKey}.pub`,
    AuthenticationMethods: 'publickey',
    DisableForwarding: 'yes',
    StrictModes: 'no',
    PidFile: 'none',
    SetEnv: `LANG=C.UTF-8 HOME=${folder}`,
    ...moreSettings,
  });
  const server = spawn(SSHD, ['-D', '-e', '-f', '/dev/null', ...settings], { stdio: ['ignore', 'ignore', 'pipe'] });
  await new Promise((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve());
    server.on('close', () => reject(new Error(`sshd did not start: ${log}`)));
  });

  const clientSettings = flagsOf({
    IdentityFile: userKey,
    IdentitiesOnly: 'yes',
    HostKeyAlias: 'test-server',
    UserKnownHostsFile: knownHosts,
    BatchMode: 'yes',
  });
  return { port, clientArgs: ['-F', '/dev/null', ...clientSettings], stop: () => server.kill() };
}

const flagsOf = (settings) => Object.entries(settings).flatMap(([name, value]) => ['-o', `${name}=${value}`]);

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
