// What a bundle's state says is broken, and what to check for each.

import type { LogEvent } from '../../model/event';
import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MINUTE, type Micros } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { quoteForShell } from '../../text/escape';
import { plural } from '../../text/numbers';
import { componentNamed } from '../knowledge';
import { componentOfName } from '../patterns/components';
import { command, type Fault } from './fault';
import { faultOfPod } from './pod-faults';
import { timeIn } from './states';

/** `now` is when the state was collected. Undefined for a state that is no fault. */
export function faultOf(event: LogEvent, now: Micros): Fault | undefined {
  const sort = event.fields.get('state');
  if (sort === 'container' || sort === 'pod') return faultOfPod(event, now);
  if (event.severity === 'info') return undefined;
  return sort === 'condition' ? faultOfCondition(event) : sort === 'unit' ? faultOfUnit(event) : faultOfCommand(event);
}

function faultOfCondition(event: LogEvent): Fault {
  const [kind, name = '', condition] = ['kind', 'name', 'condition'].map((key) => event.fields.get(key));
  const headline = `${kind} ${/^(Ready|Available)$/.test(condition!) ? 'not ' : kind === 'Node' ? 'with ' : ''}${condition}`;
  const fault = { event, headline, subject: name, remark: event.fields.get('reason'), severity: 'error' } as const;
  if (kind === 'Node') {
    const sort = condition === 'Ready' ? 'node-not-ready' : 'node-pressure';
    const advice = `Run ${command('kubectl describe node', name)}, then check that the host is up and read its kubelet's log.`;
    const own = { ...fault, kind: sort, condition: sort, component: 'kubelet', advice } as const;
    if (!event.message.includes('NetworkPluginNotReady')) return own;
    const check = 'See whether a network plugin is installed, and read the log of its pod on this node.';
    return { ...own, remark: 'no working CNI network plugin', advice: check };
  }
  if (kind === 'APIService') {
    return {
      ...fault,
      kind: 'aggregated-api',
      condition: 'api-unavailable',
      subject: name.replace(/^v\d\w*\./, ''),
      component: 'aggregated-api',
      severity: 'warning',
      advice: `Check the pods behind ${event.fields.get('backend') ?? 'its Service'}, and the network path from the control plane.`,
    };
  }
  const advice = `Run ${command(`oc describe ${kind!.toLowerCase()}`, name)}, and read its operator's log.`;
  const severity = condition === 'Degraded' ? 'warning' : 'error';
  return { ...fault, kind: 'operator-degraded', component: 'operator', severity, advice };
}

function faultOfUnit(event: LogEvent): Fault {
  const [unit, node] = [event.fields.get('unit')!, event.fields.get('node')];
  const component = componentOfName(unit) ?? '';
  const isDown = event.fields.get('phase') !== 'running';
  return {
    event,
    kind: 'unit-failed',
    headline: `${unit} is ${isDown ? 'not running' : 'unhealthy'}`,
    subject: node ?? '',
    component: component || 'host',
    isDown: isDown && componentNamed(component) !== undefined,
    severity: component ? 'error' : 'warning',
    advice: `Read the last lines of the log of ${unit}.`,
  };
}

function faultOfCommand(event: LogEvent): Fault {
  return {
    event,
    kind: 'apiserver-unreachable',
    condition: 'apiserver-unreachable',
    headline: 'The apiserver did not answer when the bundle was collected',
    subject: '',
    component: 'apiserver',
    severity: 'error',
    advice: 'Check on a control-plane host that the apiserver runs, and read the end of its log.',
  };
}

/** An Event that has come this often, for this long, is no step of a start. */
const LASTING = { count: 10, time: 5 * MINUTE };
/** A client that repeats itself reports an Event only every five minutes. */
const LONGEST_SILENCE = 6 * MINUTE;

/** The Kubernetes Events of type Warning that were still coming at `now`. */
export function* currentWarnings(store: EventStore, rows: Rows, now: Micros): Task<LogEvent[]> {
  const isWarning = store.allTraits.map(({ format, severity }) => format === 'event' && severity === 'warning');
  const events: LogEvent[] = [];
  for (const part of isWarning.includes(true) ? store.scan(rows) : []) {
    for (const row of part.rows) {
      if (isWarning[store.traitsId(row)] && !(now - store.time(row) > LONGEST_SILENCE)) events.push(store.event(row));
    }
    yield;
  }
  return events;
}

export function subjectOfEvent({ namespace, name = '' }: LogEvent): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** An Event's one line stands for all its repeats, which no rule would count. */
export function faultOfEvent(event: LogEvent): Fault | undefined {
  const { fields, resource, time = NaN } = event;
  const count = Number(fields.get('count'));
  if (count < LASTING.count || time - timeIn(event, 'first') < LASTING.time) return undefined;
  return {
    event,
    kind: 'warning-event',
    headline: `${fields.get('reason')} keeps coming`,
    subject: subjectOfEvent(event),
    remark: plural(count, 'time'),
    component: resource === 'nodes' ? 'kubelet' : 'workload',
    severity: 'warning',
    advice: `Run ${command(`kubectl describe ${quoteForShell(resource)}`, subjectOfEvent(event))}.`,
  };
}
