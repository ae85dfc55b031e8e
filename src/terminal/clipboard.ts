/** Several terminals silently drop a longer sequence than 100,000 bytes, which is this much before base64. */
const MAX_COPY_BYTES = 74_994;
/** GNU screen passes on only short strings, but the terminal sees them joined. */
const SCREEN_PIECES = /[^]{1,76}/g;

/** The OSC 52 sequence that puts `text` on the clipboard of the user's own machine. Undefined if it is too large. */
export function copySequence(text: string, env: NodeJS.ProcessEnv): string | undefined {
  if (Buffer.byteLength(text) > MAX_COPY_BYTES) return undefined;
  const sequence = `\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`;
  return env.STY && !env.TMUX ? sequence.replace(SCREEN_PIECES, '\x1bP$&\x1b\\') : sequence;
}

/** By default tmux ignores OSC 52 from a program, but sends one of its own when asked to. */
export async function copyThroughTmux(text: string): Promise<void> {
  const { spawn } = await import('node:child_process');
  const tmux = spawn('tmux', ['load-buffer', '-w', '-'], { stdio: ['pipe', 'ignore', 'ignore'] });
  // Without a tmux that knows the command, the plain sequence is all that can be tried, and it has been sent.
  tmux.on('error', () => {});
  tmux.stdin.on('error', () => {}).end(text);
  tmux.unref();
}
