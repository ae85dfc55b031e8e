// The facts of a misbehaviour, for its words in knowledge/detected.toml.

import { SECOND } from '../../model/time';
import { quoteForShell } from '../../text/escape';
import { formatCount, listFirst, listNames, plural } from '../../text/numbers';
import type { Facts } from '../diagnosis/episode';
import { formatRate } from '../requests/requests';
import { totalLength } from '../spans';
import { joined, type Misbehaviour } from './misbehaviour';

export function factsOf(recurrences: readonly Misbehaviour[]): Facts {
  const all = joined(recurrences);
  const { clients, resources, namespaces, names, message, rows } = all;
  const short = clients.map((client) => client.replace(/^system:serviceaccount:[^:]*:/, ''));
  const object = [resources[0], namespaces[0], names[0]].filter(Boolean).join('/');
  const isOneObject = names.length === 1 && namespaces.length <= 1;
  const values = {
    ...all.api,
    refusedBy: all.refusedBy,
    who: listNames(short, 3),
    what: isOneObject ? [object, all.subresource].filter(Boolean).join('/') : collectionOf(all),
    count: formatCount(rows.length),
    often: plural(rows.length, 'time'),
    resources: listFirst(resources, 3),
    namespaces: formatCount(namespaces.length),
    history: `kloupe history ${quoteForShell(object)}`,
  };
  const seconds = totalLength(recurrences) / SECOND;
  const percent = (100 * rows.length) / all.allRequests;
  const share = percent < 1 ? 'under 1%' : `${Math.floor(percent)}%`;
  const details = [
    seconds >= 1 &&
      `Rate: ${rateOf((rows.length - recurrences.length) / seconds)}, and ${share} of all logged requests in that time.`,
    message && `The server said: ${message}`,
    names.length > 1 && `Objects: ${listFirst(names, 4)}.`,
    namespaces.length > 1 && `Namespaces: ${listFirst(namespaces, 4)}.`,
    (short.join() !== clients.join() || clients.length > 3) && `As ${listFirst(clients, 10)}.`,
  ];
  return { values, details, subjects: clients };
}

/** `pods in shop`, `3 widgets/status in 2 namespaces`. */
function collectionOf({ resources, subresource, namespaces, names }: Misbehaviour): string {
  const resource = [resources[0], subresource].filter(Boolean).join('/');
  const where = namespaces.length > 1 ? plural(namespaces.length, 'namespace') : namespaces[0];
  return (names.length > 1 ? `${formatCount(names.length)} ` : '') + resource + (where ? ` in ${where}` : '');
}

function rateOf(perSecond: number): string {
  if (perSecond >= 1) return `${formatRate(perSecond)} a second`;
  return perSecond >= 1 / 60 ? `${formatRate(perSecond * 60)} a minute` : `${formatRate(perSecond * 3600)} an hour`;
}
