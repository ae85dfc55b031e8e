import { detach, type ByteString } from '../model/byte-string';
import { findBinary, SAMPLE_BYTES } from './binary';
import { cutUp, isPause, type Chunks, type Reading } from './chunks';
import { compressionOf, DamagedArchive, SIGNATURE_BYTES, type Decompressor } from './compression';
import { TextDecoder } from './text-decoder';

/** Bytes as a parser wants them, which is never UTF-16. Throws if they are binary. */
export async function* decodeText(content: Chunks, name: string): Chunks {
  const decoder = new TextDecoder();
  let sample: ByteString = '';
  function* checked(text: ByteString): Generator<ByteString> {
    if (sample.length < SAMPLE_BYTES) {
      sample = detach(sample + text.slice(0, SAMPLE_BYTES - sample.length));
      const refusal = findBinary(sample, name);
      if (refusal) throw refusal;
    }
    if (text !== '') yield text;
  }

  for await (const chunk of content) {
    yield* checked(isPause(chunk) ? decoder.flush() : decoder.write(chunk));
    if (isPause(chunk)) yield chunk;
  }
  yield* checked(decoder.flush());
}

/** Knows an archive by its first bytes, and passes anything else on as it is. Damage ends it with a notice. */
export async function* decompress(raw: Chunks, name: string, reading: Reading): Chunks {
  let head: ByteString = '';
  // No signature holds a newline, so a short first line on a pipe is not kept waiting.
  while (head.length < SIGNATURE_BYTES && !head.includes('\n')) {
    const { done, value } = await raw.next();
    if (done) break;
    if (isPause(value)) yield value;
    else head += value;
  }
  const whole = prepend(head, raw);
  const decompressor = await compressionOf(head)?.open(name, reading.chunkBytes);
  yield* decompressor ? inflate(whole, decompressor, name, reading) : whole;
}

async function* prepend(head: ByteString, rest: Chunks): Chunks {
  if (head !== '') yield head;
  yield* rest;
}

async function* inflate(raw: Chunks, decompressor: Decompressor, name: string, reading: Reading): Chunks {
  try {
    for await (const chunk of raw) {
      if (isPause(chunk)) yield chunk;
      else
        for await (const bytes of decompressor.write(Buffer.from(chunk, 'latin1')))
          yield* cutUp(bytes, reading.chunkBytes);
    }
    decompressor.end();
  } catch (error) {
    if (!(error instanceof DamagedArchive)) throw error;
    reading.notice({ label: 'damaged archive', text: `${name} ${error.message}` });
  } finally {
    decompressor.close?.();
  }
}
