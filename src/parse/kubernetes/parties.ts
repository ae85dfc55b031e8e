import type { EventDetails } from '../../model/event';
import type { Fields } from '../../model/fields';

// Who a message is about: the caller, and the webhook that was called.

/** Further on lie stack dumps and quoted objects. */
const REACH = 2048;
const USER_KEYS = ['user', 'username', 'userName'];
/** The authorizer's refusals, and RBAC's own account of them. */
const USER = /\b[Uu]ser \\*"([^"\\]{1,300})\\*" (?:cannot|groups)/;
const ADDRESS_KEYS = ['srcIP', 'remote-addr', 'remoteAddr', 'remote', 'clientIP'];
const ADDRESS =
  /(?:error from|panic serving|rejected connection from|preface from client) "?(\[[\da-f:.]+\]|[\d.]{7,15}):\d/;
const WEBHOOK =
  /(?:calling|admission|rejected by) webhook \\*"([^"\\\s]{1,253})\\*"|failing (?:open|closed) ([^\s:]{1,253}):/;

export function partiesOf(message: string, fields: Fields): Pick<EventDetails, 'user' | 'ip' | 'webhook'> {
  const text = `${message.slice(0, REACH)} ${fields.get('err')?.slice(0, REACH) ?? ''}`;
  const user = firstOf(fields, USER_KEYS);
  return {
    // A struct is no name.
    user: user && !/^[&{]/.test(user) ? user : USER.exec(text)?.[1],
    ip: withoutPort(firstOf(fields, ADDRESS_KEYS) ?? ADDRESS.exec(text)?.[1] ?? '') || undefined,
    webhook: fields.get('webhook') || webhookIn(text),
  };
}

export function webhookIn(text: string): string | undefined {
  const [, quoted, bare] = WEBHOOK.exec(text) ?? [];
  return quoted ?? bare;
}

export function withoutPort(address: string): string {
  if (address.startsWith('[')) return address.slice(1, address.indexOf(']'));
  const colon = address.indexOf(':');
  return colon < 0 || address.includes(':', colon + 1) ? address : address.slice(0, colon);
}

export function firstOf(fields: Fields, keys: readonly string[]): string | undefined {
  for (const key of keys) if (fields.has(key)) return fields.get(key);
  return undefined;
}
