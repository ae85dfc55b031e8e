import { createHash } from 'node:crypto';
import { closeSync, copyFileSync, ftruncateSync, openSync, renameSync, writeSync } from 'node:fs';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const RESOURCES = ['pods', 'leases', 'configmaps', 'secrets', 'endpoints'];

/** Event `n` of a busy apiserver: mostly access lines, with a warning or a trace of three lines now and then. */
function eventText(n: number): string {
  const [, year, month, day, clock] = /(\d+)-(\d+)-(\d+)T(.*)Z/.exec(new Date().toISOString())!;
  const header = `${month}${day} ${clock}000       1`;
  const resource = RESOURCES[n % RESOURCES.length];
  const url = `/api/v1/namespaces/team-${n % 40}/${resource}/item-${n}`;
  if (n % 500 === 0) {
    const start = `${day}-${MONTHS[Number(month) - 1]}-${year} ${clock}`;
    return (
      `I${header} trace.go:236] Trace[${n}]: "Get" resource:${resource},url:${url},verb:GET (${start}) (total time: 600ms):\n` +
      `Trace[${n}]: ---"About to write a response" 600ms (${clock})\n` +
      `Trace[${n}]: [600.1ms] [600.1ms] END\n`
    );
  }
  if (n % 97 === 0) return `W${header} watcher.go:338] watch chan error on ${url}\n`;
  return `I${header} httplog.go:132] "HTTP" verb="GET" URI="${url}" latency="${1 + (n % 30)}.5ms" userAgent="kubelet/v1.29.4" audit-ID="${n}" srcIP="192.0.2.7:40112" resp=200\n`;
}

/** Writes a log whose every write ends in the middle of a line, and rotates it there. */
export class SoakWriter {
  events = 0;
  lines = 0;
  bytes = 0;
  rotations = 0;
  private readonly hash = createHash('sha256');
  private readonly compressions: Promise<void>[] = [];
  private unwritten = '';
  private fd: number;

  constructor(private readonly path: string) {
    this.fd = openSync(path, 'a');
  }

  writeUpTo(lines: number): void {
    while (this.lines < lines) {
      const text = eventText(this.events++);
      this.lines += text.split('\n').length - 1;
      this.unwritten += text;
    }
    this.write(Math.max(0, this.unwritten.length - 1 - (this.events % 100)));
  }

  /** In turn as the kubelet does, by renaming and then compressing, and as logrotate's `copytruncate` does. */
  rotate(): void {
    const stamp = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
    const rotated = `${this.path}.${stamp}`;
    if (this.rotations++ % 2 === 0) {
      renameSync(this.path, rotated);
      closeSync(this.fd);
      this.fd = openSync(this.path, 'a');
      this.compressions.push(compress(rotated));
    } else {
      copyFileSync(this.path, rotated);
      ftruncateSync(this.fd);
    }
  }

  /** Returns the SHA-256 of all that was written. */
  async end(): Promise<string> {
    this.write(this.unwritten.length);
    closeSync(this.fd);
    await Promise.all(this.compressions);
    return this.hash.digest('hex');
  }

  private write(length: number): void {
    const text = this.unwritten.slice(0, length);
    this.unwritten = this.unwritten.slice(length);
    this.bytes += writeSync(this.fd, text);
    this.hash.update(text);
  }
}

async function compress(path: string): Promise<void> {
  await writeFile(`${path}.tmp`, await promisify(gzip)(await readFile(path), { level: 1 }));
  await rename(`${path}.tmp`, `${path}.gz`);
  await rm(path);
}
