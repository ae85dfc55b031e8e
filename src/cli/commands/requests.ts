import { groupRequests, REQUEST_KEYS, type RequestGroup, type RequestKey } from '../../analysis/requests/requests';
import { UserError } from '../../model/errors';
import { formatDuration } from '../../text/duration';
import { formatCount } from '../../text/numbers';
import type { Line } from '../../text/styled';
import { SEVERITY_STYLES } from '../../text/styles';
import { EXIT, type Command } from '../command';
import { listChoices } from '../flags';
import type { Printer } from '../printer';
import { readSlice } from '../reading';
import { drawTable, type Column } from '../table';

const LATENCIES = { P50: 'p50Ms', P90: 'p90Ms', P99: 'p99Ms', MAX: 'maxMs' } as const;
const OTHER_NAMES = new Map([
  ['client', 'agent'],
  ['ns', 'namespace'],
  ['res', 'resource'],
]);

export const requests: Command = {
  name: 'requests',
  operands: '[INPUT...]',
  description: 'count API requests, with errors and latency percentiles',
  flags: ['by', 'json', 'wide'],
  examples: [
    ['By resource', 'kloupe requests apiserver.log'],
    ['Who lists pods?', "kloupe requests audit.log -q 'verb:list resource:pods' --by agent"],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const by = parseKeys(options.value('by') ?? 'resource');
    const { store, rows } = await readSlice(invocation);
    const { groups, caveat } = out.progress.run('Grouping requests', groupRequests(store, rows, by));
    if (caveat) out.note(caveat);
    else if (groups.length === 0 && rows.length > 0)
      out.note('None of the matching events is a request. Watches do not count.');
    await (options.has('json')
      ? out.jsonArray(groups, (group) => group)
      : out.lines(drawGroups(groups, by, caveat === undefined, out)));
    return EXIT.done;
  },
};

function parseKeys(list: string): RequestKey[] {
  const keys = list.split(',').map((typed) => {
    const name = typed.trim().toLowerCase();
    const key = REQUEST_KEYS.find((known) => known === (OTHER_NAMES.get(name) ?? name));
    if (key) return key;
    throw new UserError(`--by cannot be "${typed}". Use ${listChoices(REQUEST_KEYS)}.`);
  });
  return [...new Set(keys)];
}

function drawGroups(
  groups: readonly RequestGroup[],
  by: readonly RequestKey[],
  hasStatus: boolean,
  out: Printer,
): Line[] {
  const columns: Column<RequestGroup>[] = [
    ...by.map((name): Column<RequestGroup> => ({
      title: name.toUpperCase(),
      text: ({ key }) => key[name] ?? '-',
      shrinksTo: 4,
    })),
    { title: 'COUNT', text: ({ count }) => formatCount(count), alignRight: true },
    {
      title: 'ERRORS',
      text: ({ errors }) => (hasStatus ? formatCount(errors) : ''),
      style: ({ errors }) => (errors > 0 ? SEVERITY_STYLES.error : undefined),
      alignRight: true,
    },
    ...Object.entries(LATENCIES).map(([title, figure]): Column<RequestGroup> => ({
      title,
      text: (group) => formatDuration(group[figure]),
      alignRight: true,
    })),
  ];
  return drawTable(groups, columns, out);
}
