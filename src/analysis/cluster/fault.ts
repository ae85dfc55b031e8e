import type { LogEvent } from '../../model/event';
import type { Severity } from '../../model/severity';
import { toRfc3339 } from '../../model/time';
import { quoteForShell } from '../../text/escape';
import { listNames } from '../../text/numbers';
import type { Description } from '../diagnosis/episode';
import { shorten } from '../diagnosis/wording';
import { timeIn } from './states';

/** The label of each kind. Where the rules for logs have the same kind, it means the same. */
export const LABELS = {
  'pod-crash-loop': 'crash loop',
  'pod-restarts': 'restarts',
  'pod-failed': 'pod failed',
  'pod-not-running': 'pod down',
  'probe-failing': 'probe',
  'image-pull': 'image pull',
  'node-not-ready': 'node down',
  'node-pressure': 'pressure',
  'aggregated-api': 'API down',
  'operator-degraded': 'operator',
  'unit-failed': 'unit failed',
  'apiserver-unreachable': 'no apiserver',
  'warning-event': 'event',
};

/** Something that a bundle's state says is broken. */
export interface Fault {
  readonly event: LogEvent;
  readonly kind: keyof typeof LABELS;
  /** Faults with one headline are one incident, whose title goes on with their names. */
  readonly headline: string;
  /** A pod, a node, an API group or a unit, as the logs' rules name it. */
  readonly subject: string;
  readonly remark?: string;
  readonly component: string;
  readonly advice: string;
  /** Its place in the graph of conditions. */
  readonly condition?: string;
  /** The component is not running. */
  readonly isDown?: boolean;
  /** `info` for what is left over, or is too new to judge. */
  readonly severity: Severity;
  readonly isOver?: boolean;
}

/** `subject` is `name` or `namespace/name`. It comes from the bundle, so it is quoted for the shell. */
export function command(words: string, subject: string): string {
  const [name, namespace] = subject.split('/').map(quoteForShell).reverse();
  return `${words} ${name}${namespace ? ` -n ${namespace}` : ''}`;
}

const MOST_QUOTED = 4;

/** The faults have one headline. */
export function describeFaults(faults: readonly Fault[]): Description {
  const { headline, advice, component } = faults[0]!;
  const names = new Set(faults.flatMap(({ subject, remark }) => (remark ? `${subject} (${remark})` : subject || [])));
  return {
    title: [headline, listNames([...names], 2)].filter(Boolean).join(': '),
    details: faults.slice(0, MOST_QUOTED).map(({ event }) => quote(event)),
    advice,
    component,
    subjects: [...new Set(faults.flatMap(({ subject }) => subject || []))],
    count: faults.length,
  };
}

function quote(event: LogEvent): string {
  const since = timeIn(event, 'since');
  const source = event.format === 'event' ? `An Event of ${event.fields.get('object')}` : 'At collection';
  return `${source}${since ? `, and since ${toRfc3339(since).slice(0, 16)}Z` : ''}: ${shorten(event.message.replace(/\s+/g, ' '))}`;
}
