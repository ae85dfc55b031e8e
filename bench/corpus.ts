import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeOf } from '../test/support/parse';
import { EVENT_STARTS, writeAs, type Form } from './forms';
import { replay } from './replay';

/** Logs of any size, made from one recording when they are first asked for, and kept. */
export class Corpus {
  private readonly template: Buffer;
  private readonly folder: string;

  constructor(templatePath: string, cache: string) {
    this.template = readFileSync(templatePath);
    const hash = createHash('sha256').update(this.template);
    for (const builder of ['corpus.ts', 'forms.ts', 'replay.ts'])
      hash.update(readFileSync(join(import.meta.dirname, builder)));
    this.folder = join(cache, hash.digest('hex').slice(0, 12));
    mkdirSync(this.folder, { recursive: true });
  }

  file(megabytes: number, form: Form = 'plain'): string {
    const path = join(this.folder, `${form}-${megabytes}mb.log`);
    if (!existsSync(path)) {
      console.error(`Building ${path}`);
      this.build(`${path}.part`, megabytes * 1e6, form);
      renameSync(`${path}.part`, path);
    }
    return path;
  }

  private build(path: string, size: number, form: Form): void {
    const store = storeOf(this.template);
    const [firstMs, lastMs] = [store.time(0) / 1000, store.time(store.endRow - 1) / 1000];
    const periodMs = Math.ceil((lastMs - firstMs) / 1000 + 1) * 1000;
    const file = openSync(path, 'w');
    let missing = size;
    for (const round of replay(writeAs(form, this.template), periodMs, new Date(firstMs).getUTCFullYear())) {
      const end = missing < round.length ? nextEvent(round, missing, form) : round.length;
      writeFileSync(file, round.subarray(0, end));
      if ((missing -= end) <= 0) break;
    }
    closeSync(file);
  }
}

/** A file ends with a whole event. */
function nextEvent(round: Buffer, from: number, form: Form): number {
  const lineStart = round.indexOf('\n', from) + 1;
  const offset = round.toString('latin1', lineStart).search(EVENT_STARTS[form]);
  return offset < 0 ? round.length : lineStart + offset;
}
