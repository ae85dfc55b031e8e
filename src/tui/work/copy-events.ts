import { decodeUtf8 } from '../../model/byte-string';
import type { Rows } from '../../model/rows';
import type { EventStore } from '../../store/event-store';
import { escapeControls } from '../../text/escape';
import { plural } from '../../text/numbers';
import { openExportPrompt } from '../prompts/export-prompt';
import type { Change } from '../state/state';

/** Beyond what any terminal takes, so there is no point in gathering more. */
const GIVE_UP_LENGTH = 1_000_000;

/** Control characters are spelled out, since the text may well be pasted into a shell. */
export function copyEvents(store: EventStore, rows: Rows, copy: (text: string) => boolean): Change {
  let text = '';
  for (const row of rows) {
    if (text.length > GIVE_UP_LENGTH) break;
    if (store.has(row)) text += `${decodeUtf8(store.raw(row)).replace(/\r$/gm, '')}\n`;
  }
  if (text.length > GIVE_UP_LENGTH || !copy(escapeControls(text))) {
    return openExportPrompt("That is too much for a terminal's clipboard. Write it to a file instead?");
  }
  // A terminal never says whether it took the text.
  return { message: { text: `Sent ${plural(rows.length, 'event')} to your terminal's clipboard.` } };
}
