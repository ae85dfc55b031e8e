import type { ByteString } from '../../model/byte-string';
import { type ParseContext, documentUnpacked } from '../context';
import { clean } from '../syntax/bytes';
import { asObject, asString, parseJson, printJson, spellOutEscapes } from '../syntax/json';
import { HeldLines, type LineStage } from './stage';

const ONE_LINE =
  /^(?:\{ ?"(?:events|logEvents|messageType|kind": ?"EventList)"|\[ ?\{ ?"(?:@timestamp|timestamp|logStreamName)")/;
/** One of these comes within the first lines of a document that is worth holding. */
const TELLING_KEY = /^\s*"(?:events|logEvents|@?message|kind": ?"EventList)"/;
const LINES_BEFORE_KEY = 12;
/** A subscription's batches are written end to end. */
const BETWEEN_BATCHES = /(?<=\})(?=\{"messageType")/;

/** Turns a JSON document that lists log entries (CloudWatch, an audit webhook's batch) into one line for each entry. */
export class Documents implements LineStage {
  private readonly held: HeldLines;
  private isPromising = false;
  /** Within a log, a lone bracket is part of a message. */
  private mayStart = true;

  constructor(
    private readonly next: LineStage,
    private readonly context: ParseContext,
    { input, maxHeldBytes }: { input: string; maxHeldBytes: number },
  ) {
    this.held = new HeldLines(
      maxHeldBytes,
      (limit) => `${input} is one JSON document of over ${limit}. Give it an entry to a line, with jq -c '.events[]'.`,
    );
  }

  add(raw: ByteString, number: number): void {
    if (!this.mayStart) return this.next.add(raw, number);
    const text = clean(raw);
    const isFirst = this.held.count === 0;
    if (isFirst && text === '') return this.next.add(raw, number);
    this.held.add(raw, number);
    if (isFirst && text !== '{' && text !== '[') return this.release(ONE_LINE.test(text));
    this.isPromising ||= TELLING_KEY.test(text);
    if (text === '}' || text === ']') this.release(this.isPromising);
    else if (this.isPromising) this.held.checkLimit();
    else if (this.held.count > LINES_BEFORE_KEY) this.release(false);
  }

  drain(): boolean {
    return !this.mayStart && this.next.drain();
  }

  flush(hasHalfLine: boolean): void {
    this.next.flush(hasHalfLine);
  }

  end(): void {
    this.release(false);
    this.next.end();
  }

  /** What turns out to be no list of entries is passed on as it came. */
  private release(mayHoldEntries: boolean): void {
    const lines = this.held.take();
    const entries = mayHoldEntries ? entriesIn(lines.map(({ raw }) => clean(raw)).join('\n')) : undefined;
    this.isPromising = false;
    this.mayStart = entries !== undefined;
    if (!entries) return lines.forEach(({ raw, number }) => this.next.add(raw, number));
    this.context.notify(documentUnpacked);
    for (const entry of entries) this.next.add(entry, lines[0]!.number);
  }
}

function entriesIn(text: ByteString): ByteString[] | undefined {
  const entries: ByteString[] = [];
  for (const batch of spellOutEscapes(text).split(BETWEEN_BATCHES)) {
    const document = parseJson(batch);
    const { events, logEvents, items, logStream } = asObject(document) ?? { events: document };
    const list = events ?? logEvents ?? items;
    if (!Array.isArray(list)) return undefined;
    for (const item of list) {
      const entry = asObject(item);
      const isEntry = entry && ('message' in entry || '@message' in entry || 'auditID' in entry);
      const line = isEntry && printJson({ logStreamName: asString(logStream), ...entry });
      if (!line) return undefined;
      entries.push(line);
    }
  }
  return entries;
}
