import { groupRequests, REQUEST_KEYS, type RequestGroup, type RequestKey } from '../analysis/requests/requests';
import { UserError } from '../model/errors';
import { formatDuration } from '../text/duration';
import { listChoices, formatCount } from '../text/numbers';
import { SEVERITY_STYLES } from '../text/styles';
import type { Order, Report, ReportColumn } from './report';

const LATENCIES = [
  { name: 'p50', figure: 'p50Ms', explorer: 60 },
  { name: 'p90', figure: 'p90Ms', explorer: 70 },
  { name: 'p99', figure: 'p99Ms', explorer: 0 },
  { name: 'max', figure: 'maxMs', explorer: 50 },
] as const;

const OTHER_NAMES = new Map([
  ['client', 'agent'],
  ['ns', 'namespace'],
  ['res', 'resource'],
]);

export const requests: Report<RequestGroup, RequestGroup> = {
  name: 'requests',
  description: 'count API requests, with errors and latency percentiles',
  examples: [
    ['By resource', 'kloupe requests apiserver.log'],
    ['Who lists pods?', "kloupe requests audit.log -q 'verb:list resource:pods' --by agent"],
  ],
  key: 'a',
  options: ['by'],
  orders: [
    { name: 'count', label: 'most frequent', compare: (a, b) => b.count - a.count },
    { name: 'errors', label: 'most errors', compare: (a, b) => b.errors - a.errors },
    ...LATENCIES.map(({ name, figure }): Order<RequestGroup> => ({
      name,
      label: `highest ${name}`,
      compare: (a, b) => b[figure] - a[figure],
    })),
  ],
  *build({ store, rows }, { by = ['resource'] }) {
    const keys = [...new Set(by.map(requestKey))];
    const { groups, caveat } = yield* groupRequests(store, rows, keys);
    return {
      items: groups,
      columns: [
        ...keys.map((name): ReportColumn<RequestGroup> => ({
          title: name,
          text: ({ key }) => key[name] ?? '-',
          shrinksTo: 4,
        })),
        { title: 'count', text: ({ count }) => formatCount(count), alignRight: true },
        {
          title: 'errors',
          // A trace has no status, and a zero would say that none of these requests failed.
          text: ({ errors }) => (caveat ? '' : formatCount(errors)),
          style: ({ errors }) => (errors > 0 ? SEVERITY_STYLES.error : undefined),
          alignRight: true,
          fromWidth: { explorer: 40 },
        },
        ...LATENCIES.map(({ name, figure, explorer }): ReportColumn<RequestGroup> => ({
          title: name,
          text: (group) => formatDuration(group[figure]),
          alignRight: true,
          fromWidth: { explorer },
        })),
      ],
      notes: caveat ? [caveat] : [],
      whyEmpty: caveat ? undefined : 'None of the matching events is a request. Watches do not count.',
      toJson: (group) => group,
      queryOf: ({ query }) => query,
    };
  },
};

function requestKey(typed: string): RequestKey {
  const name = typed.trim().toLowerCase();
  const key = REQUEST_KEYS.find((known) => known === (OTHER_NAMES.get(name) ?? name));
  if (key) return key;
  throw new UserError(`--by cannot be "${typed}". Use ${listChoices(REQUEST_KEYS)}.`);
}
