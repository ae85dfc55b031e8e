import { decodeUtf8, encodeUtf8, type ByteString } from '../model/byte-string';
import type { Micros } from '../model/time';
import { readDateTime } from './syntax/dates';

const SCHEMA = /^\{ ?"schema": ?"kloupe\/1"/;

/** What a line of kloupe's own JSONL holds that cannot be read again from the event's bytes. */
export interface ExportedEvent {
  readonly raw: ByteString;
  readonly time: Micros;
  readonly input: string | undefined;
  readonly inputLine: number | undefined;
}

export function readExportedEvent(line: ByteString): ExportedEvent | undefined {
  if (!line.startsWith('{') || !SCHEMA.test(line)) return undefined;
  try {
    const { raw, rawBase64, time, input, inputLine } = JSON.parse(decodeUtf8(line)) as Record<string, unknown>;
    if (typeof raw !== 'string') return undefined;
    return {
      raw: typeof rawBase64 === 'string' ? Buffer.from(rawBase64, 'base64').toString('latin1') : encodeUtf8(raw),
      time: typeof time === 'string' ? readDateTime(time) : NaN,
      input: typeof input === 'string' ? input : undefined,
      inputLine: typeof inputLine === 'number' ? inputLine : undefined,
    };
  } catch {
    return undefined;
  }
}
