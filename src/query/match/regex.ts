import { createContext, Script } from 'node:vm';
import { UserError } from '../../model/errors';
import { BLOCK_ROWS } from '../../store/block';
import { emptyMask, isEmpty, keepWhere, nextSet, setBit } from './mask';
import { COST, type Matcher } from './matcher';

/** Far more than a sane expression needs for one event. */
const LIMIT_MS = 400;
/** A time limit is too expensive for shorter slices. */
const SLICE_MS = 2;

const RUNAWAY =
  'This regular expression takes too long. Avoid a repeat within a repeat, such as (a+)+, and many .* in a row.';

/** Tests each event's text by itself, so that no match reaches into the next event. */
export function regexMatcher(regex: RegExp): Matcher {
  const safeBytes = longestSafeText(regex);
  let ranAway = false;
  return {
    key: JSON.stringify([regex.source, regex.flags]),
    cost: COST.regex,
    *filter(block, candidates) {
      const found = emptyMask();
      for (let index = nextSet(candidates, 0); index < BLOCK_ROWS;) {
        const { bytes, starts, end } = block.readText(index);
        const isLong = (at: number): boolean => at >= index && at < end && starts[at + 1]! - starts[at]! > safeBytes;
        const work = (): void => {
          const deadline = performance.now() + SLICE_MS;
          do {
            if (regex.test(bytes.toString('utf8', starts[index], starts[index + 1]! - 1))) setBit(found, index);
            index = nextSet(candidates, index + 1);
          } while (index < end && performance.now() < deadline);
        };
        if (isEmpty(keepWhere(candidates, isLong))) work();
        else ranAway ||= !runWithin(LIMIT_MS, work);
        if (ranAway) throw new UserError(RUNAWAY);
        yield;
      }
      return found;
    },
  };
}

/** A worst case of about a tenth of a second. */
const MAX_UNWATCHED_STEPS = 1e8;

let sandbox: { script: Script; context: { work?: () => void } } | undefined;

/**
 * Runs `work`, and returns false if it had to be stopped. A script's timeout is the only way to interrupt a regular
 * expression. It goes by the clock, so work that was merely kept waiting, by Ctrl-Z or a busy machine, is run again.
 */
export function runWithin(limitMs: number, work: () => void): boolean {
  sandbox ??= { script: new Script('work()'), context: createContext() };
  sandbox.context.work = work;
  const before = process.cpuUsage();
  for (let timeout = limitMs; ; timeout *= 2) {
    try {
      sandbox.script.runInContext(sandbox.context, { timeout });
      return true;
    } catch (error) {
      // A RangeError is the engine's own limit on backtracking.
      if (error instanceof RangeError) return false;
      if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      if (process.cpuUsage(before).user / 1000 > limitMs / 3) return false;
    }
  }
}

/**
 * The longest text on which the expression cannot run away. It then needs no time limit, which costs a thread each time
 * and, on a busy machine, a wait for that thread. The text's length is a factor for the starting place and for each
 * repeat, and each choice doubles the work. A repeated group or a back-reference has no such bound.
 */
export function longestSafeText({ source }: RegExp): number {
  const shape = source.replace(/\\[^1-9k]|\[(?:\\[^]|[^\]\\])*\]/g, '.').replaceAll('(?', '(');
  if (/\)[*+{]|\\/.test(shape)) return 0;
  const repeats = shape.match(/[*+]|\{(?!\d\d?\})/g)?.length ?? 0;
  const choices = shape.match(/[?|]/g)?.length ?? 0;
  return (MAX_UNWATCHED_STEPS / 2 ** choices) ** (1 / (repeats + 1));
}

/** Text that every match of a regular expression holds: all of some pieces, or any of them. */
export type RequiredText = string | { readonly all: RequiredText[] } | { readonly any: RequiredText[] };

const QUANTIFIER = /(?:[*+?]|\{(\d+)(?:,\d*)?\})\??/y;
const GROUP_START = /\((?:\?(?::|<[^=!][^>]*>|(<?[=!]|[a-z-]+:)))?/y;
const CLASS = /\[(?:\\[^]|[^\]\\])*\]/y;
/** The longest that an escape with a meaning can be. Taking too much only loses some required text. */
const ESCAPE = /\\(?:[pPu]\{\w[\w=]*\}|k<[^>|()[\]]*>|x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|\d+|[^])/y;
const LITERAL = /\\([ -/:-@[-`{-~])|(?![\\^$.[()|])([ -~])/y;

/**
 * A byte scan is many times faster than a regular expression, so it goes first and leaves few events to test. Whatever
 * is not plainly required is left out; `{ all: [] }` requires nothing. The expression must be valid.
 */
export function requiredText({ source, unicode }: RegExp): RequiredText {
  let position = 0;

  function take(syntax: RegExp): RegExpExecArray | null {
    syntax.lastIndex = position;
    const match = syntax.exec(source);
    if (match) position = syntax.lastIndex;
    return match;
  }

  function alternatives(): RequiredText {
    const any = [sequence()];
    while (source[position++] === '|') any.push(sequence());
    return any.length === 1 ? any[0]! : any.some(isNothing) ? NOTHING : { any };
  }

  function sequence(): RequiredText {
    const pieces: RequiredText[] = [];
    let run = '';
    while (position < source.length && !'|)'.includes(source[position]!)) {
      const piece = atom();
      const quantifier = take(QUANTIFIER);
      const isRequired = !quantifier || quantifier[0].startsWith('+') || Number(quantifier[1]) > 0;
      if (isRequired && typeof piece === 'string') run += piece;
      if (isRequired && typeof piece !== 'string') pieces.push(piece);
      if (quantifier || typeof piece !== 'string') {
        pieces.push(run);
        run = '';
      }
    }
    return strongest([...pieces, run]);
  }

  /** A string is one literal character. */
  function atom(): RequiredText {
    const group = take(GROUP_START);
    if (group) {
      const inner = alternatives();
      return group[1] ? NOTHING : { all: [inner] };
    }
    const literal = take(LITERAL);
    const character = literal?.[1] ?? literal?.[2];
    // In Unicode mode, the Kelvin sign and the long s are cases of k and s.
    if (character) return unicode && /[ks]/i.test(character) ? NOTHING : character;
    if (!take(CLASS) && !take(ESCAPE)) position++;
    return NOTHING;
  }

  return alternatives();
}

const NOTHING: RequiredText = { all: [] };

/** Two pieces narrow nearly as well as all of them. */
function strongest(pieces: RequiredText[]): RequiredText {
  const [first, second] = pieces.filter((piece) => !isNothing(piece)).sort((a, b) => strength(b) - strength(a));
  if (first === undefined) return NOTHING;
  return second !== undefined && strength(second) > 2 ? { all: [first, second] } : first;
}

/** Longer text is rarer. */
function strength(text: RequiredText): number {
  if (typeof text === 'string') return text.length;
  return 'all' in text ? Math.max(0, ...text.all.map(strength)) : Math.min(...text.any.map(strength));
}

function isNothing(text: RequiredText): boolean {
  return strength(text) === 0;
}
