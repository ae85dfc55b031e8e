import { REQUEST_KEYS } from '../analysis/requests/requests';
import { EXPORT_FORMATS } from '../export';

export interface Flag {
  readonly short?: string;
  /** What help calls the flag's value. A flag without one is a switch. */
  readonly value?: string;
  readonly choices?: readonly string[];
  readonly description: string;
}

const TABLE = {
  query: { short: 'q', value: 'TEXT', description: 'only the events that match this query' },
  severity: { value: 'LEVEL', description: "such as error, warning,error or '>=warning'" },
  source: { value: 'NAME', description: 'source file, such as dispatcher.go' },
  resource: { value: 'NAME', description: 'Kubernetes resource, such as leases' },
  since: { value: 'TIME', description: 'from 16:49:30, 2026-05-09T16:50Z or -5m' },
  until: { value: 'TIME', description: 'up to and including this time' },

  format: {
    value: 'FORMAT',
    choices: EXPORT_FORMATS.map(({ name }) => name),
    description: "by default from the file's extension, else raw",
  },
  output: { short: 'o', value: 'FILE', description: 'write to this file, completely or not at all' },
  force: { description: 'replace the file if it exists' },
  context: { short: 'C', value: 'N', description: 'add N events before and after each match' },
  redact: { description: 'replace IP addresses, users, e-mails and tokens' },
  baseline: { value: 'FILE', description: 'a good log to compare with, in the explorer' },
  'fail-on': {
    value: 'LEVEL',
    choices: ['warning', 'error'],
    description: 'exit 1 if a finding is at least this serious',
  },
  by: { value: 'KEYS', description: `any of ${REQUEST_KEYS.join(',')}` },
  sort: {
    value: 'ORDER',
    choices: ['count', 'rare', 'severity', 'newest'],
    description: 'by default count, the most frequent first',
  },
  id: { value: 'ID', description: 'draw the waterfall of this trace' },
  json: { description: 'print JSON' },
  wide: { description: 'never cut a name or a message to fit the width' },

  year: { value: 'YEAR', description: "the log's year, which klog leaves out" },
  tz: { value: 'ZONE', description: "the zone of klog's clock: +08:00, Europe/Berlin" },
  follow: { short: 'f', description: 'read on as the log grows; a report comes at Ctrl-C' },
  'max-memory': { value: 'SIZE', description: 'the most log to hold in memory, such as 4GB' },
  ascii: { description: 'draw with ASCII characters only' },
  color: { value: 'WHEN', choices: ['auto', 'always', 'never'], description: 'NO_COLOR also turns colour off' },
  help: { short: 'h', description: 'show this help' },
  version: { description: 'show the version' },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof TABLE;

export const FLAGS: Readonly<Record<FlagName, Flag>> = TABLE;

/** These only add terms to the query. */
export const FILTER_FLAGS = ['query', 'severity', 'source', 'resource', 'since', 'until'] as const;

export const GENERAL_FLAGS = ['follow', 'year', 'tz', 'max-memory', 'ascii', 'color', 'help', 'version'] as const;
