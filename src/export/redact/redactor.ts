import { decodeUtf8, detach, encodeUtf8, type ByteString } from '../../model/byte-string';
import type { Row } from '../../model/rows';
import { decodeEvent } from '../../parse/formats';
import { EventStore } from '../../store/event-store';
import { secretRules, type SecretRule } from './secrets';

/**
 * Copies events into a store of its own, with stand-ins for their secrets. Every format then reads its fields from the
 * redacted text, so none can be overlooked. Stand-ins are numbered as they are met, because a hash of an address or a
 * name is undone by trying them all.
 */
export class Redactor {
  readonly store = new EventStore(decodeEvent);
  private readonly rules = secretRules();
  private readonly standIns = new Map<string, string>();
  private readonly counts = { ip: 0, user: 0, email: 0, token: 0 };
  private readonly inputNames = new Map<string, string>();

  /** Returns the copy's row. */
  copy(source: EventStore, row: Row): Row {
    const original = source.textBytes(row);
    const found: string[] = [];
    const text = this.redact(original, found);
    const raw = source.raw(row);
    const traits = source.traits(row);
    this.store.zoneOffset = source.zoneOffset;
    this.store.append({
      ...traits,
      text,
      raw: raw === original ? undefined : this.redactEnveloped(raw, found),
      input: this.inputName(traits.input),
      time: source.time(row),
      durationMs: source.durationMs(row),
      inputLine: source.inputLine(row),
    });
    return this.store.endRow - 1;
  }

  /** For a query, a title or a finding, where a secret that the events gave away can stand with no context. */
  label(text: string): string {
    // A finding shortens a long message in the middle, and half a secret would not be recognised.
    const redacted = this.redact(encodeUtf8(text.replace(/(?<![^ ])[^ ]* \.{3} [^ ]*/g, '...')));
    const secrets = [...this.standIns.keys()].filter((secret) => redacted.includes(secret));
    if (secrets.length === 0) return decodeUtf8(redacted);
    const spelled = secrets
      .sort((a, b) => b.length - a.length)
      .map((secret) => secret.replace(/[^\w\x80-\xff]/g, '\\$&'));
    const asWord = new RegExp(`(?<!\\w)(?:${spelled.join('|')})(?!\\w)`, 'g');
    return decodeUtf8(redacted.replace(asWord, (secret) => this.standIns.get(secret)!));
  }

  private inputName(name: string): string {
    if (!this.inputNames.has(name)) this.inputNames.set(name, decodeUtf8(this.redact(encodeUtf8(name))));
    return this.inputNames.get(name)!;
  }

  /** An envelope can cut a secret in two, or encode it. If it hides any that the text has, the envelope is dropped. */
  private redactEnveloped(raw: ByteString, inText: readonly string[]): ByteString | undefined {
    const inRaw: string[] = [];
    const redacted = this.redact(raw, inRaw);
    const missing = new Map<string, number>();
    for (const standIn of inText) missing.set(standIn, (missing.get(standIn) ?? 0) + 1);
    for (const standIn of inRaw) missing.set(standIn, (missing.get(standIn) ?? 0) - 1);
    return [...missing.values()].some((count) => count > 0) ? undefined : redacted;
  }

  private redact(bytes: ByteString, found: string[] = []): ByteString {
    for (const rule of this.rules) {
      if (!rule.hint.test(bytes)) continue;
      bytes = bytes.replace(rule.pattern, (match, context: string, secret: string) => {
        if (rule.accepts?.(secret) === false) return match;
        found.push(this.standIn(rule, secret));
        return context + found.at(-1)!;
      });
    }
    return bytes;
  }

  private standIn({ kind, normalize }: SecretRule, secret: ByteString): string {
    const key = normalize?.(secret) ?? secret;
    if (!this.standIns.has(key)) this.standIns.set(detach(key), `${kind}-${++this.counts[kind]}`);
    return this.standIns.get(key)!;
  }
}
