import type { ByteString } from '../../model/byte-string';

export interface SecretRule {
  readonly kind: 'ip' | 'user' | 'email' | 'token';
  /** A quick test that spares most events the pattern. */
  readonly hint: RegExp;
  /** Group 1 is context that stays. The secret is group 2, and ends the match. */
  readonly pattern: RegExp;
  readonly accepts?: (secret: ByteString) => boolean;
  /** Makes two spellings of one thing share a stand-in. */
  readonly normalize?: (secret: ByteString) => string;
}

const { raw } = String;

// A secret can sit in a quoted string, in JSON within JSON, or in a URL. So a match may start right after an escape but
// never inside one, and takes in no quote: the text around it must still parse.
const AFTER_ESCAPE = raw`(?<=\\[ntr]|\\u[\da-fA-F]{4}|%[\da-fA-F]{2}|#01[12])`;
const NOT_IN_ESCAPE = raw`(?!(?<=\\)(?:[ntr]|u[\da-fA-F]{4})|(?<=%)[\da-fA-F]{2}|(?<=#)01[12])`;
const startOf = (characters: string): string => `(?:(?<![${characters}])|${AFTER_ESCAPE})${NOT_IN_ESCAPE}`;
const START = startOf(raw`\w`);

const QUOTE = raw`\\{0,15}"`;
const QUOTED = raw`(?![ ,:}\]])(?:[^"\\\n]|\\{1,15}(?!["\\])){1,4096}(?=${QUOTE})`;
const BARE = raw`[^\x00- "'\\,;&<>(){}[\]]+`;

const USER_KEY = raw`(?:user(?:[-_]?name)?|${START}(?:as(?==${QUOTE})|usr|sessionName))`;
const TOKEN_KEY = raw`(?:token|passw(?:or)?d|secret|credentials?|(?:api|access|secret|private)[-_]?key)`;
const OCTET = raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const HEXTETS = raw`[\da-f]{1,4}(?::[\da-f]{1,4}){0,6}`;

const KUBERNETES_OWN_USER = /^system:(?:anonymous|apiserver|unsecured|kube-(?:controller-manager|scheduler|proxy))$/;
const NOT_A_SECRET = /^(?:true|false|nil|null|none)$/i;
const OBJECT_REFERENCE = /^[a-z\d-]+\/[a-z\d.-]+$/;
const MIXED_CASE = /[A-Z][a-z\d]{1,3}[A-Z]|[a-z][A-Z]{1,3}\d|\d[A-Z]{1,3}[a-z]/;
const PROSE = /^[A-Za-z][a-z]{0,14}[.:]?$/;

function rule(
  kind: SecretRule['kind'],
  hint: RegExp,
  context: string,
  secret: string,
  rest: Partial<SecretRule> = {},
): SecretRule {
  return { kind, hint, pattern: new RegExp(`(${context})(${secret})`, hint.ignoreCase ? 'gi' : 'g'), ...rest };
}

/** `key="value"`, `"key":"value"`, `key=value` and `key:value`. After `key: ` there is usually the rest of a sentence. */
function keyed(
  kind: SecretRule['kind'],
  hint: RegExp,
  key: string,
  accepts: (secret: string) => boolean,
): SecretRule[] {
  return [
    rule(kind, hint, `${key}(?:${QUOTE})?[=:] ?\\[?${QUOTE}`, QUOTED, { accepts }),
    rule(kind, hint, `${key}(?:[=:]'?|%3D)`, BARE, { accepts }),
    rule(kind, hint, `${key}: `, BARE, { accepts: (secret) => accepts(secret) && !PROSE.test(secret) }),
  ];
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
    rule('token', /:\/\/[^/ ]*@/, '://', raw`[^\x00- "'\\/@]{1,256}(?=@)`),
    rule('token', /bearer|basic/i, '(?:bearer|basic) ', raw`[\w+/.~=-]{8,}`, { accepts: (word) => !PROSE.test(word) }),
    ...keyed('token', /token|passw|secret|credential|key/i, TOKEN_KEY, isToken),
    rule('token', /password: /i, 'password: ', raw`(?!token-\d)[a-z]+\b`),

    ...keyed('user', /user(?!-?agent)|usr|as[=:"\\]|sessionName/i, USER_KEY, isPerson),
    rule('user', /users? |Info\{/i, raw`(?:${START}users? |DefaultInfo\{Name:)${QUOTE}`, QUOTED, { accepts: isPerson }),
    rule('user', /username: |user.{0,2}&\{/i, raw`username: (?!user-\d)|user[:=]? ?&\{`, BARE, { accepts: isPerson }),
    rule('user', /CN=/, `${START}CN=`, BARE, { accepts: isPerson }),
    rule('user', /arn:aws/, '', raw`arn:aws[\w-]*:(?:iam|sts)::\d+:[\w+=.@/-]+`),
    rule('user', /system:[sn]/, '', raw`system:(?:serviceaccount:[\w-]+|node):[\w.-]*\w`),

    rule(
      'email',
      /@|%40/,
      startOf(raw`\w.+-`),
      raw`(?!token-\d+@)[\w.+-]{1,128}(?:@|%40)(?!v\d+\.)(?:[A-Za-z\d-]{1,63}\.){1,8}[A-Za-z]{2,24}\b`,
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
    rule(
      'token',
      /\.[a-z\d]{16}\b/,
      startOf(raw`\w.-`),
      raw`[a-z\d]{6}\.(?!1[5-9a][\da-f]{14})(?=[a-z]*\d)[a-z\d]{16}\b`,
    ),
    rule('token', MIXED_CASE, startOf(raw`\w+/-`), raw`(?!/apis?/)[\w+/-]{32,}={0,2}`, {
      accepts: looksRandom,
    }),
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
