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
