export interface TerminalOptions {
  readonly ascii: boolean;
  readonly color: 'auto' | 'always' | 'never';
}

export interface Capabilities {
  readonly color: boolean;
  readonly unicode: boolean;
}

const MONOCHROME_TERMINAL = /^(?:vt\d+|dumb)|-(?:m|mono)$/;
/** The Linux console speaks UTF-8, but its fonts lack most block characters. */
const ASCII_TERMINAL = /^(?:vt\d+|dumb|linux|ansi|cons25)/;

export function detectCapabilities(options: TerminalOptions, env: NodeJS.ProcessEnv): Capabilities {
  const name = env.TERM ?? '';
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || '';
  return {
    color: options.color === 'auto' ? !env.NO_COLOR && !MONOCHROME_TERMINAL.test(name) : options.color === 'always',
    unicode: !options.ascii && /utf-?8/i.test(locale) && !ASCII_TERMINAL.test(name),
  };
}
