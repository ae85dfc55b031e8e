import { escapeControls } from '../text/escape';

export interface Key {
  /**
   * The character itself (`j`, `G`, `界`), or one of: space enter escape tab shift-tab backspace delete up down left
   * right home end pageup pagedown ctrl-a…ctrl-z paste.
   */
  readonly name: string;
  /** What the key types. Only characters, space and paste have it. */
  readonly text?: string;
}

interface Decoded {
  readonly keys: Key[];
  /** How many times the terminal answered a status query. */
  readonly replies: number;
  /** The start of a sequence that has not ended, to be put before the next input. */
  readonly rest: string;
}

export const ESCAPE = '\x1b';
export const STATUS_REPLY = '\x1b[0n';
export const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';

/** Keys by the last letter of their sequence, whatever the modifiers. */
const LETTER_KEYS: Record<string, string> = {
  A: 'up',
  B: 'down',
  C: 'right',
  D: 'left',
  F: 'end',
  H: 'home',
  Z: 'shift-tab',
};

/** Keys of the form `ESC [ n ~`. PuTTY, screen and the Linux console send 1 and 4; rxvt sends 7 and 8. */
const NUMBER_KEYS: Record<number, string> = {
  1: 'home',
  3: 'delete',
  4: 'end',
  5: 'pageup',
  6: 'pagedown',
  7: 'home',
  8: 'end',
};

const CONTROL_KEYS: Record<string, string> = {
  '\r': 'enter',
  '\n': 'enter',
  '\t': 'tab',
  '\b': 'backspace',
  '\x7f': 'backspace',
  [ESCAPE]: 'escape',
};

/**
 * What a terminal sends as a unit: a key or report with parameters, a key without, the Linux console's function keys,
 * a key in application mode, and a string reply. `[`, `]`, `O` and `P` can also be typed just after Esc, so anything
 * else is separate keys.
 */
const SEQUENCE =
  /\x1b(?:\[[0-?]+[ -/]*[@-~]|\[[A-IOZ]|\[\[[A-E]|O[A-HMP-S]|(?:\]\d+;|P[\d>!][$+|])[^\x00-\x1f]*(?:\x07|\x1b\\))/y;
const UNFINISHED_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*|\[\[|O|\]\d*|P[\d>!]?|(?:\]\d+;|P[\d>!][$+|])[^\x00-\x1f]*\x1b?)?$/y;

/** Splits a terminal's input into keys. With `isFinal`, no more is coming, so nothing is held back. */
export function decodeKeys(input: string, isFinal = false): Decoded {
  const keys: Key[] = [];
  let replies = 0;
  let position = 0;
  while (position < input.length) {
    const sequence = matchAt(SEQUENCE, input, position);
    if (sequence === PASTE_START) {
      const end = input.indexOf(PASTE_END, position);
      if (end < 0 && !isFinal) break;
      const pieces = input.slice(position + sequence.length, end < 0 ? undefined : end).split(STATUS_REPLY);
      replies += pieces.length - 1;
      keys.push(pasteKey(pieces.join('')));
      position = end < 0 ? input.length : end + PASTE_END.length;
    } else if (sequence) {
      if (sequence === STATUS_REPLY) replies++;
      const name = nameOfSequence(sequence);
      if (name) keys.push({ name });
      position += sequence.length;
    } else {
      if (!isFinal && matchAt(UNFINISHED_SEQUENCE, input, position)) break;
      const character = String.fromCodePoint(input.codePointAt(position)!);
      const key = characterKey(character);
      if (key) keys.push(key);
      position += input.startsWith('\r\n', position) ? 2 : character.length;
    }
  }
  return { keys, replies, rest: input.slice(position) };
}

function matchAt(pattern: RegExp, input: string, position: number): string | undefined {
  pattern.lastIndex = position;
  return pattern.exec(input)?.[0];
}

function nameOfSequence(sequence: string): string | undefined {
  if (sequence === '\x1bOM') return 'enter';
  if (sequence.endsWith('~')) return NUMBER_KEYS[parseInt(sequence.slice(2))];
  return /^.(?:O|\[[\d;]*).$/.test(sequence) ? LETTER_KEYS[sequence.at(-1)!] : undefined;
}

function characterKey(character: string): Key | undefined {
  const name = CONTROL_KEYS[character];
  if (name) return { name };
  if (character === ' ') return { name: 'space', text: character };
  if (character >= '\x01' && character <= '\x1a') {
    return { name: `ctrl-${String.fromCharCode(character.charCodeAt(0) + 0x60)}` };
  }
  return isTypable(character) ? { name: character, text: character } : undefined;
}

/** Prompts hold one line, and a copied line usually brings its line break along. */
function pasteKey(pasted: string): Key {
  const line = pasted
    .split(/[\r\n]/)
    .filter(Boolean)
    .join(' ')
    .replaceAll('\t', ' ');
  return { name: 'paste', text: line.replace(/[^ -~]/gu, (character) => (isTypable(character) ? character : '')) };
}

function isTypable(character: string): boolean {
  return character !== '\ufffd' && escapeControls(character) === character;
}
