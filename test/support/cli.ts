import { Readable, Writable } from 'node:stream';
import { flagsOf } from '../../src/cli/command';
import { readOptions } from '../../src/cli/flags';
import { parseArguments, run } from '../../src/cli/run';

function collector(properties = {}) {
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return { stream: Object.assign(stream, properties), bytes: () => Buffer.concat(chunks) };
}

/** Starts a command in this process. `stdin` is text or a stream, and `terminal` makes standard output one. */
export function start(args, { stdin = undefined, terminal = false, env = {}, script = 'kloupe' } = {}) {
  const [stdout, stderr] = [collector(terminal ? { isTTY: true, columns: 80 } : {}), collector()];
  const exited = run(args, {
    env: { LANG: 'C.UTF-8', NO_COLOR: '1', ...env },
    stdin: stdin === undefined || stdin instanceof Readable ? stdin : Readable.from([Buffer.from(stdin)]),
    script,
    stdout: stdout.stream,
    stderr: stderr.stream,
  });
  return { exited, stdout: stdout.bytes, stderr: stderr.bytes };
}

export async function kloupe(args, options = {}) {
  const { exited, stdout, stderr } = start(args, options);
  const code = await exited;
  return { code, bytes: stdout(), stdout: stdout().toString(), stderr: stderr().toString() };
}

export async function json(args, options = {}) {
  const { code, stdout, stderr } = await kloupe([...args, '--json'], options);
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export const linesOf = (text) => text.split('\n').slice(0, -1);

export async function optionsOf(...args) {
  const { command, operands, flags } = await parseArguments(args);
  return readOptions(operands, flags, flagsOf(command));
}
