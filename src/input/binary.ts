import type { ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';

/** What people take for a log, and how to get the log out of it. */
const CONTAINERS: readonly { signature: RegExp; kind: string; advice: string }[] = [
  { signature: /^.{257}ustar[\0 ]/s, kind: 'a tar archive', advice: 'Unpack it with "tar xf" and open the folder.' },
  { signature: /^PK\x03\x04/, kind: 'a zip archive', advice: 'Unpack it with "unzip" and open the folder.' },
  { signature: /^\xfd7zXZ\0/, kind: 'compressed with xz', advice: 'Pipe it in with "xzcat".' },
  { signature: /^BZh\d1AY&SY/, kind: 'compressed with bzip2', advice: 'Pipe it in with "bzcat".' },
  { signature: /^\x04"M\x18/, kind: 'compressed with lz4', advice: 'Pipe it in with "lz4cat".' },
  { signature: /^LPKSHHRH/, kind: 'a binary systemd journal', advice: 'Pipe it in with "journalctl --file".' },
];

/** How much of an input's start is judged. */
export const SAMPLE_BYTES = 4096;
/** Without the ones that a terminal session leaves in a log: bell to carriage return, shift in and out, and escape. */
const CONTROLS = /[\0-\x06\x10-\x1a\x1c-\x1f]/g;
/** A machine that loses power leaves blocks of zeros in an otherwise good log. */
const ZERO_BLOCKS = /\0{64,}/g;
/** A tenth of random bytes are controls. */
const MAX_CONTROL_SHARE = 0.04;
const MAX_STRAY_CONTROLS = 4;

/** Why to refuse an input that starts with `head`, unless it is text. A few stray bytes do not make a log binary. */
export function findBinary(head: ByteString, name: string): UserError | undefined {
  const container = CONTAINERS.find(({ signature }) => signature.test(head));
  if (container) return new UserError(`${name} is ${container.kind}, not a text log. ${container.advice}`);
  if (!isBinary(head.slice(0, SAMPLE_BYTES))) return undefined;
  return new UserError(`${name} is a binary file, not a text log. To see the text in it, pipe it in with "strings".`);
}

function isBinary(sample: ByteString): boolean {
  const content = sample.replace(ZERO_BLOCKS, '');
  if (content === '') return sample !== '';
  const controls = content.match(CONTROLS)?.length ?? 0;
  return controls > Math.max(MAX_STRAY_CONTROLS, content.length * MAX_CONTROL_SHARE);
}
