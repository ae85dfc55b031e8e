import { setImmediate as nextTurn } from 'node:timers/promises';
import { encodeUtf8, type ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';
import { isPause, lookAhead, skipBytes, sliceChunk, toChunks, type Chunks, type ReadOptions } from './chunks';
import { noticeOf } from './messages';

const ARCHIVES = { tar: /^.{257}ustar[\0 ]/s, zip: /^PK(\x03\x04|\x05\x06)/, xz: /^\xfd7zXZ\0/ };
/** Enough to reach tar's signature, which lies furthest from the start. */
export const ARCHIVE_SIGNATURE_BYTES = 263;

/** `cat api.log*` puts gzip after text, and so does a login script's greeting before a download. */
const GZIP_AFTER_TEXT = /\n\x1f\x8b\x08/;
const ZCAT_ADVICE = 'Name the files instead of joining them, or join them with "zcat -f".';

/** What else people take for a log, and how to get the log out of it. */
const CONTAINERS: readonly { signature: RegExp; kind: string; advice: string }[] = [
  { signature: /^BZh\d1AY&SY/, kind: 'compressed with bzip2', advice: 'Pipe it in with "bzcat".' },
  { signature: /^\x04"M\x18/, kind: 'compressed with lz4', advice: 'Pipe it in with "lz4cat".' },
  { signature: /^\x1f\x8b\x08/, kind: 'compressed twice', advice: 'Pipe it in with "zcat".' },
  { signature: GZIP_AFTER_TEXT, kind: 'part text and part gzip', advice: ZCAT_ADVICE },
  { signature: /^LPKSHHRH/, kind: 'a binary systemd journal', advice: 'Pipe it in with "journalctl --file".' },
];

const UTF8_MARK = '\xef\xbb\xbf';
const UTF16_MARKS: Readonly<Record<ByteString, string>> = { '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' };
/** ASCII in UTF-16 has a zero for every other byte. */
const UTF16_TEXT = /(?:[ -~]\0){24}/;
const ICONV_ADVICE = 'Convert it with "iconv -f UTF-16LE -t UTF-8", or UTF-16BE.';

/** How much of an input's start decides whether it is text. */
const SAMPLE_BYTES = 4096;
/** Control bytes, except those that a terminal leaves in a log: bell to carriage return, shift in and out, and escape. */
const CONTROLS = /[\0-\x06\x10-\x1a\x1c-\x1f]/g;
/** A machine that loses power leaves blocks of zeros in an otherwise good log. */
const ZERO_BLOCKS = /\0{64,}/g;
const HOLE = '\0'.repeat(64);
const MAX_HOLE_BYTES = 256 * 1024 * 1024;
/** A tenth of random bytes are controls. */
const MAX_CONTROL_SHARE = 0.04;
const MAX_STRAY_CONTROLS = 4;

/** The content may well be a log, in a form that kloupe does not read. */
export class UnreadableLog extends UserError {}

/** UTF-8 with no byte order mark. Invalid bytes pass untouched. Throws if the content is not text. */
export async function* decodeText(content: Chunks, name: string, options: ReadOptions): Chunks {
  const [mark, chunks] = yield* lookAhead(content, UTF8_MARK.length);
  const encoding = UTF16_MARKS[mark.slice(0, 2)];
  const text = encoding ? fromUtf16(chunks, encoding, options) : mark === UTF8_MARK ? skipBytes(chunks, 3) : chunks;
  let sample: ByteString = '';
  for await (const chunk of text) {
    if (!isPause(chunk)) {
      if (sample.length < SAMPLE_BYTES) {
        sample += chunk.bytes.toString('latin1', 0, SAMPLE_BYTES - sample.length);
        // A short start that is half zeros cannot be told from binary data yet.
        const refusal = /\0/.test(sample) && sample.length < 64 ? undefined : whyNotText(sample, name);
        if (refusal) throw refusal;
      }
      const part = chunk.bytes.includes(0) ? describeUnreadablePart(chunk.bytes.toString('latin1')) : undefined;
      if (part) options.notice(noticeOf('mixed-encodings', `Part of ${name} is ${part}`));
    }
    yield chunk;
  }
}

function describeUnreadablePart(text: ByteString): string | undefined {
  if (GZIP_AFTER_TEXT.test(text)) return `gzip, and cannot be read. ${ZCAT_ADVICE}`;
  if (UTF16_TEXT.test(text)) return `UTF-16, as PowerShell's ">>" appends it, and cannot be read. ${ICONV_ADVICE}`;
  return undefined;
}

/**
 * Skips the zeros that a log starts with when its writer has kept its offset through logrotate's `copytruncate`. If
 * nothing follows them, or they are endless, some are passed on so that the content is refused.
 */
export async function* skipHole(content: Chunks): Chunks {
  const [start, chunks] = yield* lookAhead(content, HOLE.length);
  if (start !== HOLE) return yield* chunks;
  let skipped: number | undefined = 0;
  for await (const chunk of chunks) {
    if (skipped === undefined || isPause(chunk)) yield chunk;
    else if (!chunk.bytes.equals(Buffer.alloc(chunk.bytes.length))) {
      skipped = undefined;
      yield sliceChunk(chunk, chunk.bytes.findIndex(Boolean));
    } else if (chunk.file) {
      // A file ends, so its hole may be of any size. Keys must work meanwhile.
      await nextTurn();
    } else if ((skipped += chunk.bytes.length) > MAX_HOLE_BYTES) break;
  }
  if (skipped !== undefined) yield { bytes: Buffer.from(HOLE) };
}

async function* fromUtf16(chunks: Chunks, encoding: string, { chunkBytes }: ReadOptions): Chunks {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) {
    if (isPause(chunk)) yield chunk;
    else yield* toChunks(Buffer.from(decoder.decode(chunk.bytes, { stream: true })), chunkBytes);
  }
}

/** The start of some content as `decodeText` would give it. */
export function decodeHead(head: ByteString): ByteString {
  const encoding = UTF16_MARKS[head.slice(0, 2)];
  return encoding ? encodeUtf8(new TextDecoder(encoding).decode(Buffer.from(head, 'latin1'))) : head;
}

export function archiveKindOf(head: ByteString): keyof typeof ARCHIVES | undefined {
  return (['tar', 'zip', 'xz'] as const).find((kind) => ARCHIVES[kind].test(head));
}

/** Why to refuse an input that starts with `head`, unless it is text. A few stray bytes do not make a log binary. */
export function whyNotText(head: ByteString, name: string): UserError | undefined {
  const container = CONTAINERS.find(({ signature }) => signature.test(head));
  if (container) return new UnreadableLog(`${name} is ${container.kind}, not a text log. ${container.advice}`);
  if (!isBinary(head)) return undefined;
  if (!/[^\0]/.test(head)) {
    return new UserError(
      `${name} is a binary file that starts with zeros. Pipe any text after them in with "strings".`,
    );
  }
  if (UTF16_TEXT.test(head)) {
    return new UnreadableLog(`${name} is full of zero bytes, as UTF-16 with no byte order mark is. ${ICONV_ADVICE}`);
  }
  return new UserError(`${name} is a binary file, not a text log. To see the text in it, pipe it in with "strings".`);
}

export function hasControlBytes(text: ByteString): boolean {
  return text.search(CONTROLS) >= 0;
}

function isBinary(sample: ByteString): boolean {
  const content = sample.replace(ZERO_BLOCKS, '');
  if (content === '') return sample !== '';
  const controls = content.match(CONTROLS)?.length ?? 0;
  return controls > Math.max(MAX_STRAY_CONTROLS, content.length * MAX_CONTROL_SHARE);
}
