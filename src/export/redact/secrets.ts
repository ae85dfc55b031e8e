import type { ByteString } from '../../model/byte-string';

export interface SecretRule {
  readonly kind: 'ip' | 'user' | 'email' | 'token';
  /** A quick test that spares most events the pattern. */
  readonly hint: RegExp;
  /** The group `context` stays. The group `secret` ends the match. */
  readonly pattern: RegExp;
  /** The pattern applies only in the stretches that this matches. */
  readonly within?: RegExp;
  readonly accepts?: (secret: ByteString) => boolean;
  /** Makes two spellings of one thing share a stand-in. */
  readonly normalize?: (secret: ByteString) => string;
}

const { raw } = String;

// A secret can sit in a quoted string, in JSON within JSON, or in a URL. So a match may start right after an escape but
// never inside one, and takes in no quote: the text around it must still parse.
const AFTER_ESCAPE = raw`(?<=\\[ntr]|\\u[\da-fA-F]{4}|%[\da-fA-F]{2}|#01[12])`;
const NOT_IN_ESCAPE = raw`(?!(?<=\\)(?:[ntr]|u[\da-fA-F]{4})|(?<=%)[\da-fA-F]{2}|(?<=#)01[12])`;
export const startOf = (characters: string): string => `(?:(?<![${characters}])|${AFTER_ESCAPE})${NOT_IN_ESCAPE}`;
const START = startOf(raw`\w`);

const QUOTE = raw`\\{0,15}"`;
/** Its backslashes say how deeply the string is nested, and so what an escape within it looks like. */
const OPENING_QUOTE = raw`(?<depth>\\{0,15})"`;
const ESCAPE_WITHIN = raw`\k<depth>\\\k<depth>["\\]`;
/** In `"no user=","x":1` the quote closes a string. */
const NOT_CLOSING = raw`(?![,:] ?${QUOTE}|[}\]]+(?:[,"\\\n]|$)| [\w.-]+=)`;
const STRING_CHARACTER = raw`(?:[^"\\\n]|${ESCAPE_WITHIN}|(?!${ESCAPE_WITHIN})\\+(?!["\\]))`;
const IN_QUOTES = `${NOT_CLOSING}${STRING_CHARACTER}{1,65536}`;
const IN_APOSTROPHES = raw`(?:[^'"\\\n]|\\+(?!["\\])[^\n]|''){1,4096}(?=')`;

const WORD_CHARACTER = raw`[^\x00- "'\\,;&<>(){}[\]]`;
const WORD = `${WORD_CHARACTER}+`;
const PUNCTUATION = raw`(?:[',;&<>(){}[\]]|\\+u00(?:2[67]|3[ce])|\\+(?![\\ntru]))`;
/** Punctuation belongs to an unquoted password, unless it leads to the next key. */
const PASSWORD = raw`${WORD}(?:${PUNCTUATION}{1,8}(?![\w.-]+[=:])${WORD}){0,64}`;
/** A word, and the capitalised words after it. */
const FULL_NAME = raw`${WORD}(?: [A-Z\xc3-\xdf][^\x00- "\\,;:=&<>(){}[\]]*(?![^\x00- "\\,;&<>(){}[\]])){0,4}`;

const LINE_BREAK = raw`(?:\r?\n|(?:\\+r)?\\+n)`;
const BLOCK_LINE = raw`[^\n"\\]{1,65536}`;

const USER_KEY = raw`(?:user(?:[-_]?name| id)?|${START}(?:as(?==${QUOTE})|usr|sessionName))`;
const TOKEN_WORD = raw`(?:token|passw(?:or)?d|passphrase|(?<![a-z])pass(?![a-z])|pwd|cookie|key[-_](?:base|data)|secret|credentials?|(?:api|access|secret|private|certificate)[-_]?key)`;
const TOKEN_HINT = /token|pass|pwd|cookie|secret|credential|key/i;
/** As in a container's environment, written as JSON, YAML or a Go value. */
const SECRET_NAME = raw`name(?:${QUOTE})?[=:] ?(?:${QUOTE})?[\w.-]{0,64}${TOKEN_WORD}[\w.-]{0,64}(?:${QUOTE})?`;
const BETWEEN_PAIRS = raw`(?:[,\s]|\\+n){1,64}(?:${QUOTE})?`;
const MAILBOX = raw`(?:[\w.+\x80-\xff-]|\\+u(?!00[0-7])[\da-fA-F]{4}|%[89a-fA-F][\da-fA-F]|(?<=\w)')`;
const OCTET = raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const HEXTETS = raw`[\da-f]{1,4}(?::[\da-f]{1,4}){0,6}`;

const KUBERNETES_OWN_USER = /^system:(?:anonymous|apiserver|unsecured|kube-(?:controller-manager|scheduler|proxy))$/;
const NOT_A_SECRET = /^(?:true|false|nil|null|none|[|>][+-]?)$/i;
const OBJECT_REFERENCE = /^[a-z\d-]+\/[a-z\d.-]+$/;
const MIXED_CASE = /[A-Z][a-z\d]{1,3}[A-Z]|[a-z][A-Z]{1,3}\d|\d[A-Z]{1,3}[a-z]/;
const AFTER_A_FLAG = /^(?:-|(?:is|are|was|has|must|can|cannot|and|or|not|to|for|if|flag|option)$)/;
const PROSE = /^[A-Za-z][a-z]{0,14}[.:]?$/;

function rule(
  kind: SecretRule['kind'],
  hint: RegExp,
  context: string,
  secret: string,
  rest: Partial<SecretRule> = {},
): SecretRule {
  const pattern = new RegExp(`(?<context>${context})(?<secret>${secret})`, hint.ignoreCase ? 'gi' : 'g');
  return { kind, hint, pattern, ...rest };
}

/** The value after `lead`: in quotes of either kind, or else `bare`. */
function valueRules(
  kind: SecretRule['kind'],
  hint: RegExp,
  lead: string,
  bare: string | undefined,
  accepts: (secret: string) => boolean,
): SecretRule[] {
  return [
    rule(kind, hint, `${lead}\\[?${OPENING_QUOTE}`, IN_QUOTES, { accepts }),
    rule(kind, hint, `${lead}'`, IN_APOSTROPHES, { accepts }),
    ...(bare ? [rule(kind, hint, `${lead}'?`, bare, { accepts })] : []),
  ];
}

/** `key="value"`, `"key":"value"`, `key = value`, `key:value` and `--key value`. */
function keyed(
  kind: SecretRule['kind'],
  hint: RegExp,
  key: string,
  bare: string,
  accepts: (secret: string) => boolean,
): SecretRule[] {
  const flag = raw`--[\w-]{0,64}(?:${key}${kind === 'user' ? '|(?<=--)as' : ''})(?: +|${QUOTE}, ?(?=${QUOTE}))`;
  return [
    ...valueRules(kind, hint, `${key}(?:${QUOTE}|')? ?(?:=>|[=:]) ?`, undefined, accepts),
    rule(kind, hint, raw`${key}(?:(?:[=:]|\\+u003d)['(<[]?|%3D|%3A%20| +=>? +)`, bare, { accepts }),
    // After `key: ` there is usually the rest of a sentence.
    rule(kind, hint, `${key}: `, bare, { accepts: (secret) => accepts(secret) && !PROSE.test(secret) }),
    ...valueRules(kind, /--\w/i, flag, bare, (secret) => accepts(secret) && !AFTER_A_FLAG.test(secret)),
  ];
}

/** The strings of the JSON object under one of `keys`. */
function valuesOf(keys: string): RegExp {
  return new RegExp(
    raw`(?<="(?:${keys}))${OPENING_QUOTE}: ?\{(?:[ ,:]|\k<depth>"${STRING_CHARACTER}*\k<depth>")*`,
    'g',
  );
}

function isPerson(name: string): boolean {
  return !KUBERNETES_OWN_USER.test(name) && !NOT_A_SECRET.test(name);
}

function isToken(value: string): boolean {
  return !NOT_A_SECRET.test(value) && !OBJECT_REFERENCE.test(value);
}

/** Random base64 changes between capitals, small letters and digits at most characters, and names at few. */
function looksRandom(text: string): boolean {
  const runs = text.match(/[A-Z]+|[a-z]+|\d+/g) ?? [];
  return runs.length > text.length * 0.4 && (text.match(/[A-Z]/g) ?? []).length > text.length / 8 && /[a-z]/.test(text);
}

/** Compiled on demand, to keep it out of start-up. Earlier rules know more of the context, so they go first. */
export function secretRules(): SecretRule[] {
  return [
    // Credentials in a URL or a database's DSN. A password can hold `/` and `@`; a port is followed by neither.
    rule('token', /:\/\/.*@/, '://', raw`[^\x00- "'\\/@:]{0,256}(?::(?!\d+[/?,])[^\x00- "\\]{0,256})?(?<!://)(?=@)`),
    rule(
      'token',
      /@(?:tcp|unix|\/|[\w.-]+:\d)/,
      startOf(raw`\w.%/-`),
      raw`[\w.-]{1,64}:(?!//)[^\x00- "\\,]{1,256}(?=@(?:(?:tcp[46]?|unix)\(|/|(?!sha\d|v\d)[\w.-]+:\d))`,
    ),
    rule('token', /-----BEGIN/, raw`PRIVATE KEY-----(?:\s|\\+[nr])*`, raw`[\w+/=](?:(?:\s|\\+[nr])*[\w+/=]){16,65536}`),
    rule(
      'token',
      /authorization/i,
      raw`authorization(?:${QUOTE})?[=:] ?\[?(?:${QUOTE})?(?:bearer|basic|token) `,
      PASSWORD,
    ),
    rule('token', /curl /, raw`curl [^\n]{0,200}?(?:-u|--user) '?`, PASSWORD),
    rule('token', /bearer|basic/i, '(?:bearer|basic) ', raw`[\w+/.~=-]{8,}`, { accepts: (word) => !PROSE.test(word) }),
    ...valueRules('user', /users? |Info\{/i, raw`(?:${START}users? |DefaultInfo\{Name:)`, undefined, isPerson),
    // A YAML block is the lines that are indented as deeply as its first.
    rule(
      'token',
      /: (?:[|>]|\\+u003e)/i,
      raw`${TOKEN_WORD}[\w.-]{0,64}: (?:\||>|\\+u003e)[+-]?${LINE_BREAK}(?<indent>(?:[ \t]|\\+t){1,64})`,
      raw`${BLOCK_LINE}(?:${LINE_BREAK}\k<indent>${BLOCK_LINE}){0,999}`,
    ),
    ...keyed('token', TOKEN_HINT, TOKEN_WORD, PASSWORD, isToken),
    rule('token', /password: /i, 'password: ', raw`[a-z]+\b(?!-\d)`),
    ...valueRules('token', /value/i, `${SECRET_NAME}${BETWEEN_PAIRS}value(?:${QUOTE})?[=:] ?`, PASSWORD, isToken),
    rule(
      'token',
      /value/i,
      `value${QUOTE}: ?${OPENING_QUOTE}`,
      `${IN_QUOTES}(?=${QUOTE}${BETWEEN_PAIRS}${SECRET_NAME})`,
    ),
    // Docker's `auth` is a name and a password in base64.
    rule('token', /"auth\\*"/, `"auth${QUOTE}: ?${QUOTE}`, raw`[A-Za-z\d+/]{6,}={0,2}(?=${QUOTE})`),
    // What a JSON Patch puts in a Secret, or under a key that is named like one.
    rule('token', /"resource":"secrets".*"op\\*"/, `"value${QUOTE}: ?${OPENING_QUOTE}`, IN_QUOTES),
    rule('token', /"resource":"secrets".*"op\\*"/, `${QUOTE}: ?${OPENING_QUOTE}`, IN_QUOTES, {
      within: valuesOf('value'),
    }),
    ...valueRules(
      'token',
      /"op\\*"/i,
      raw`/[\w.-]{0,64}${TOKEN_WORD}[\w.-]{0,64}${QUOTE}, ?${QUOTE}value${QUOTE}: ?`,
      undefined,
      isToken,
    ),
    // Every value of a Secret in an audit event's body.
    rule('token', /"kind\\*": ?\\*"Secret|"resource":"secrets"/, `${QUOTE}: ?${OPENING_QUOTE}`, IN_QUOTES, {
      within: valuesOf('data|stringData'),
    }),

    rule(
      'user',
      /[uU]ser(?:[nN]ame)?[=:] ?[A-Z]/,
      '[uU]ser(?:[nN]ame)?[=:] ?',
      raw`(?=[A-Z]${WORD} [A-Z\xc3-\xdf])${FULL_NAME}`,
    ),
    ...keyed('user', /user(?!-?agent)|usr|as[=:"\\]|sessionName/i, USER_KEY, WORD, isPerson),
    rule('user', /username: |user.{0,2}&\{/i, raw`username: |user[:=]? ?&\{`, WORD, { accepts: isPerson }),
    // A common name runs to the next part of the subject, if there is one.
    rule(
      'user',
      /CN ?=/,
      `${START}CN ?= ?`,
      raw`(?:[^\x00-\x1f"\\,/=]|\\+,){1,64}(?=[,/] ?[A-Z]{1,2} ?=)|${FULL_NAME}`,
      { accepts: isPerson },
    ),
    // A subject of a role binding.
    ...valueRules(
      'user',
      /"User\\*"/,
      raw`User${QUOTE},(?:[^{}]{0,64},)? ?${QUOTE}name${QUOTE}: ?`,
      undefined,
      isPerson,
    ),
    rule('user', /arn:aws/, '', raw`arn:aws[\w-]*:(?:iam|sts)::\d+:[\w+=.@/-]+`),
    rule(
      'user',
      /system(?::|%3A)[sn]/i,
      '',
      raw`system(?::|%3A)(?:serviceaccount(?::|%3A)[\w-]+|node)(?::|%3A)[\w.-]*\w`,
      {
        normalize: (name) => name.replace(/%3A/gi, ':'),
      },
    ),

    rule(
      'email',
      /@|%40/,
      startOf(raw`\w.+\x80-\xff-`),
      raw`(?!token-\d+@)${MAILBOX}{1,128}(?:@|%40)(?!v\d+\.)(?:(?:(?![._+])${MAILBOX}){1,63}\.){1,8}(?:[A-Za-z]{2,24}\b|[\x80-\xff]{4,48})`,
      {
        normalize: (address) => address.replace('%40', '@'),
      },
    ),

    rule('token', /eyJ/, startOf(raw`\w-`), raw`eyJ[\w-]{8,}(?:\.[\w-]+){0,4}`),
    rule(
      'token',
      /sha256~|k8s-aws|ya29|gh[opsu]_|xox|A[KS]IA/,
      START,
      raw`(?:sha256~|k8s-aws-v1\.|ya29\.|gh[opsu]_|xox[a-z]-|A[KS]IA)[\w.-]{15,}\w`,
    ),
    // A bootstrap token. An Event's name has the same shape, but ends in the time in hexadecimal.
    rule('token', /\.[a-z\d]{16}\b/, startOf(raw`\w.-`), raw`[a-z\d]{6}\.(?!1[5-9a][\da-f]{14})[a-z\d]{16}\b`),
    rule('token', MIXED_CASE, startOf(raw`\w+/-`), raw`(?!/apis?/)[\w+/-]{32,}={0,2}`, { accepts: looksRandom }),
    rule('token', MIXED_CASE, startOf(raw`\w+-`), raw`[\w+-]{32,}={0,2}`, { accepts: looksRandom }),
    rule('token', /[\da-f]{14}/i, startOf(raw`\da-f`), raw`[\da-f]{32,}`, {
      accepts: (hex) => /\d/.test(hex) && /\D/.test(hex),
    }),

    rule(
      'ip',
      /\d\.\d+\.\d+\.\d/i,
      raw`(?=\d{1,3}\.\d+\.|::)${startOf(raw`\d`)}`,
      raw`(?<!\bv)(?:::ffff:)?${OCTET}(?:\.${OCTET}){3}(?!\d)`,
      {
        normalize: (address) => address.replace(/^::ffff:/i, ''),
      },
    ),
    rule('ip', /(?:ip|ec2)-\d+-/, START, raw`(?:ip|ec2)(?:-${OCTET}){4}(?!\d)`, {
      normalize: (host) => host.split('-').slice(1).join('.'),
    }),
    rule(
      'ip',
      /::|(?::[\da-f]+){7}/i,
      START,
      raw`(?:[\da-f]{1,4}(?::[\da-f]{1,4}){7}|${HEXTETS}::(?:${HEXTETS})?|::${HEXTETS})(?!\w)`,
      {
        normalize: (address) => address.toLowerCase(),
      },
    ),
  ];
}
