import { detach, type ByteString } from '../../model/byte-string';
import { startOf, type SecretRule } from './secrets';

interface Spelling {
  /** In lower case. */
  readonly text: string;
  readonly standIn: string;
  /** An ordinary word, such as a service account called `deployer`, is a name only where a name would stand. */
  readonly needsContext: boolean;
}

const LETTERS = 'A-Za-z\\d\\x80-\\xff';
const LETTER = new RegExp(`[${LETTERS}]`);
const WORDS = new RegExp(`${startOf(LETTERS)}[${LETTERS}]+`, 'g');
const BEFORE_A_NAME = /(?:["'/]|%2F|name[:=] ?|account[:= ])$/i;
const WITHIN_A_NAME = /^(?:[.-](?!token-)\w|_)/;

/** These name nobody, and replacing them everywhere would change what the log says. */
const EVERYDAY_NAME =
  /^(?:default|admin|root|user|token|email|test|system|unknown|error|info|server|client|node|api|app|localhost|controller|manager|operator|webhook|kubernetes|kubelet|etcd|k3s|rke2|(?:kube-?)?(?:apiserver|scheduler|controller-manager|proxy))$/;

const KUBERNETES_CONTROLLER =
  /^system:serviceaccount:kube-system:.*-(?:controller|collector|publisher|cleaner|signer|binder)$/;

/** Secrets that their context gave away once, so that they are found again without it and in other spellings. */
export class KnownSecrets {
  /** Longest first. One lookup for each word keeps the cost the same however many are known. */
  private readonly byFirstWord = new Map<string, Spelling[]>();

  add(kind: SecretRule['kind'], secret: ByteString, standIn: string): void {
    const { names, words } = spellingsOf(kind, secret);
    for (const spelled of [...names, ...words]) {
      const text = detach(lowerCase(spelled).replace(new RegExp(`^[^${LETTERS}]+`), ''));
      if (text.length < 3 || !/[a-z\x80-\xff]/.test(text) || EVERYDAY_NAME.test(text)) continue;
      const first = text.split(new RegExp(`[^${LETTERS}]`), 1)[0]!;
      const known = this.byFirstWord.get(first) ?? [];
      if (known.some((other) => other.text === text)) continue;
      known.splice(known.findLastIndex((other) => other.text.length > text.length) + 1, 0, {
        text,
        standIn,
        needsContext: !names.includes(spelled),
      });
      this.byFirstWord.set(first, known);
    }
  }

  /** `isProse` is for a title or a note, in which a name has no context. */
  replace(bytes: ByteString, isProse: boolean, found: string[]): ByteString {
    if (this.byFirstWord.size === 0) return bytes;
    const lower = lowerCase(bytes);
    let replaced = '';
    let done = 0;
    for (const { 0: word, index } of lower.matchAll(WORDS)) {
      const spelling = this.byFirstWord.get(word)?.find(({ text, needsContext }) => {
        const after = lower.slice(index + text.length, index + text.length + 8);
        if (index < done || !lower.startsWith(text, index) || LETTER.test(after.charAt(0))) return false;
        if (!needsContext) return true;
        return (
          !WITHIN_A_NAME.test(after) && (isProse || BEFORE_A_NAME.test(lower.slice(Math.max(0, index - 8), index)))
        );
      });
      if (!spelling) continue;
      found.push(spelling.standIn);
      replaced += bytes.slice(done, index) + spelling.standIn;
      done = index + spelling.text.length;
    }
    return replaced + bytes.slice(done);
  }
}

/** `names` are replaced wherever they stand, and `words` only where a name would. */
function spellingsOf(kind: SecretRule['kind'], secret: ByteString): { names: string[]; words: string[] } {
  const urlEncoded = secret.replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const names = [secret, urlEncoded, secret.replaceAll(' ', '+')];
  for (let text = secret; /\\["\\]/.test(text); names.push(text)) text = text.replace(/\\(["\\])/g, '$1');
  if (secret.includes('\\"')) names.push(secret.replace(/\\+"/g, '"'));
  // After `secret=` there is as often an object's name as a password.
  if (kind === 'token') return { names: secret.length < 6 || /^[a-z-]+$/.test(secret) ? [] : names, words: [] };
  const account = /^system:serviceaccount:([^:]+):(.+)/.exec(secret);
  if (KUBERNETES_CONTROLLER.test(secret)) return { names: [], words: [] };
  if (account)
    return /^[a-z]+$/.test(account[2]!) ? { names: [], words: [account[2]!] } : { names: [account[2]!], words: [] };
  // `system:node:NAME`, `oidc:NAME`, `https://issuer#NAME`, `CORP\NAME`, `NAME@example.com`
  const bare = /([^:#\\/@]+)(?:@[^@]*)?$/.exec(secret)?.[1] ?? secret;
  return secret.startsWith('system:node:') ? { names: [bare], words: [] } : { names, words: [bare] };
}

/** `toLowerCase` would also change the bytes of UTF-8 characters. */
function lowerCase(bytes: ByteString): ByteString {
  return /[\x80-\xff]/.test(bytes) ? bytes.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : bytes.toLowerCase();
}
