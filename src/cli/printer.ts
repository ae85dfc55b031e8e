import { fstatSync, writeFileSync, type BigIntStats } from 'node:fs';
import { toJson } from '../text/json';
import { explain } from '../export/write-file';
import { escapeControls, escapeNonAscii, toOneLine } from '../text/escape';
import { ASCII_GLYPHS, UNICODE_GLYPHS, type Glyphs } from '../text/glyphs';
import { plainText, toAnsi, type Line } from '../text/styled';
import { wrap } from '../text/width';
import { detectCapabilities } from '../terminal/capabilities';
import type { Host } from './host';
import type { ColorChoice } from './options';
import { ProgressBar } from './progress-bar';

/** Whoever read the output has gone, as `head` does. That is not a failure. */
export class OutputClosed extends Error {}

interface Appearance {
  readonly ascii?: boolean;
  readonly wide?: boolean;
  readonly color?: ColorChoice;
}

const PREFIX = 'kloupe: ';
const DEFAULT_WIDTH = 80;
const NARROWEST = 40;
const LINES_PER_WRITE = 500;

/** The only way to standard output and standard error, so that no log text reaches a terminal unescaped. */
export class Printer {
  readonly isTerminal: boolean;
  readonly width: number;
  /** The width at which names and messages are cut. */
  readonly cutWidth: number;
  readonly glyphs: Glyphs;
  /** Set when standard output is a regular file. */
  readonly file: BigIntStats | undefined;
  private readonly color: boolean;
  private readonly isUtf8: boolean;
  /** Makes way for whatever is written. */
  readonly progress: ProgressBar;

  constructor(
    private readonly host: Host,
    { ascii = false, wide, color = 'auto' }: Appearance = {},
  ) {
    const { env, stdout } = host;
    this.isTerminal = stdout.isTTY === true;
    this.width = Math.max(NARROWEST, Math.min(1000, stdout.columns || Number.parseInt(env.COLUMNS!) || DEFAULT_WIDTH));
    this.cutWidth = wide ? Infinity : this.width;
    const capabilities = detectCapabilities({ ascii, color }, env);
    this.glyphs = capabilities.unicode ? UNICODE_GLYPHS : ASCII_GLYPHS;
    this.color = capabilities.color && (color === 'always' || this.isTerminal);
    // The locale alone: a terminal that lacks block characters may still read UTF-8.
    this.isUtf8 = detectCapabilities({ ascii: false, color }, { ...env, TERM: undefined }).unicode;
    this.progress = new ProgressBar(host, this.glyphs);
    const stats = stdout.fd === undefined ? undefined : fstatSync(stdout.fd, { bigint: true });
    this.file = stats?.isFile() ? stats : undefined;
  }

  /** Log text as it will be printed within a line, so that it can be measured. */
  readonly show = (text: string): string => this.forLocale(toOneLine(text));

  /** Log text in the lines has been through `show`. */
  async lines(lines: readonly Line[]): Promise<void> {
    for (let at = 0; at < lines.length; at += LINES_PER_WRITE) {
      const batch = lines.slice(at, at + LINES_PER_WRITE);
      await this.write(
        batch.map((line) => `${(this.color ? toAnsi(line, true) : plainText(line)).trimEnd()}\n`).join(''),
      );
    }
  }

  json(value: unknown): Promise<void> {
    return this.data(`${toJson(value, 2)}\n`);
  }

  /** Element by element, because a long array would not fit in one string. */
  async jsonArray<Item>(items: Iterable<Item>, convert: (item: Item) => unknown): Promise<void> {
    let opening = '[';
    for (const item of items) {
      await this.data(`${opening}\n  ${toJson(convert(item), 2).replaceAll('\n', '\n  ')}`);
      opening = ',';
    }
    await this.data(opening === '[' ? '[]\n' : '\n]\n');
  }

  /** Unchanged, unless it goes to a terminal. */
  data(chunk: Buffer | string): Promise<void> {
    if (!this.isTerminal) return this.write(chunk);
    return this.write(this.forLocale(escapeControls(chunk.toString().replaceAll('\r\n', '\n'))));
  }

  /** On standard error: one line, except that a terminal gets it broken between words. */
  note(text: string): void {
    const { isTTY, columns } = this.host.stderr;
    const parts =
      isTTY && columns ? wrap(this.show(text), Math.max(NARROWEST, columns) - PREFIX.length) : [this.show(text)];
    this.tell(parts.map((part) => part.trimEnd()).join(`\n${' '.repeat(PREFIX.length)}`));
  }

  /** Always one line, so that it can be copied and searched for. */
  error(text: string): void {
    this.tell(this.show(text));
  }

  private tell(shown: string): void {
    this.progress.clear();
    this.host.stderr.write(`${PREFIX}${shown}\n`);
  }

  private forLocale(text: string): string {
    return this.isUtf8 ? text : escapeNonAscii(text);
  }

  private async write(chunk: Buffer | string): Promise<void> {
    if (chunk.length === 0) return;
    const { stdout } = this.host;
    // What goes into a pipe may reach the same screen at any moment, through a pager or jq.
    if (!this.file) this.progress.stop();
    try {
      // Node's stream for a file overlooks a short write, which is how a disk first says that it is full.
      if (this.file) return writeFileSync(stdout.fd!, chunk);
      await new Promise<void>((resolve, reject) => stdout.write(chunk, (error) => (error ? reject(error) : resolve())));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code === 'EPIPE' || code === 'ECONNRESET' ? new OutputClosed() : explain(error, 'the output');
    }
  }
}
