// What was read, and what such logs cannot show. Silence must not be taken for health.

import { plural } from '../../text/numbers';
import { statesOf } from '../cluster/states';
import { tallyOf } from '../collections';
import { componentNamed, isAllInOne } from '../knowledge';
import { isPlatform } from '../patterns/components';
import { spanOf } from '../spans';
import type { Context } from './context';
import { formatTime } from './wording';

export interface Coverage {
  readonly sentences: readonly string[];
  /** What the logs cannot show, in a word or two each: `429s`, `a slow disk`. */
  readonly unseen: readonly string[];
  /** Whether any of the events is a record in a known format. */
  readonly hasRecords: boolean;
}

const UNNAMED = 'The log names so many subjects that the later ones are counted together, without their names.';

export function coverageOf(context: Context): Coverage {
  const { places, rows, store } = context;
  const nothing = (sentence: string): Coverage => ({ hasRecords: false, unseen: [], sentences: [sentence] });
  if (store.count === 0) return nothing('Read: nothing; the input is empty.');
  if (rows.length === 0) return nothing('Read: nothing; the query matches no event.');
  const isWhole = rows.length === store.count;
  const known = (isWhole ? places.all : places.of(rows)).filter(({ records }) => records > 0);
  const hasState = statesOf(store).length > 0;
  if (known.length === 0 && !hasState)
    return nothing('Read: text in no known log format, of which little can be judged.');

  const platform = known.filter(({ component }) => isPlatform(component));
  const names = tallyOf(platform, ({ component }) => component).map(([component, count]) =>
    [
      count > 1 && componentNamed(component)?.role !== 'host' && `${count} x`,
      component === 'event' ? 'Events' : component,
      component === 'apiserver' && apiserverFacts(context),
    ]
      .filter(Boolean)
      .join(' '),
  );
  const others = known.length - platform.length;
  if (others > 0)
    names.push(platform.length > 0 ? `${others} other` : `${plural(others, 'log')} of no known component`);
  if (hasState) names.push("the cluster's state");
  const spans = isWhole
    ? places.timed
    : [rows[0]!, rows.at(-1)!].map((row) => ({ start: store.time(row), end: store.time(row) }));
  const { start, end } = spans.length > 0 ? spanOf(spans) : { start: NaN, end: NaN };
  const spots = blindSpots(context);
  return {
    hasRecords: true,
    unseen: spots.flatMap(([unseen]) => unseen),
    sentences: [
      `Read${isWhole ? '' : ', within the filter'}: ${names.join(', ')}, ${Number.isNaN(start) ? 'no times' : formatTime(end - start)}.`,
      ...spots.map(([, sentence]) => sentence),
      ...(context.signals.some(({ hasLostNames }) => hasLostNames) ? [UNNAMED] : []),
    ],
  };
}

function minorVersion({ lifetimes }: Context): number | undefined {
  const own = [...lifetimes.values()]
    .flat()
    .findLast(({ place, version }) => place.component === 'apiserver' && version);
  return Number(/^v1\.(\d+)/.exec(own?.version ?? '')?.[1]) || undefined;
}

function showsRequests({ store, patterns, places }: Context): { hasTraces: boolean; hasAccessLines: boolean } {
  const own = store.allTraits.filter(
    (_, id) => (patterns.components[id] || places.byTraits[id]!.component) === 'apiserver',
  );
  return {
    hasTraces: own.some(({ isTrace }) => isTrace),
    hasAccessLines: own.some(({ isRequest, isTrace }) => isRequest && !isTrace),
  };
}

function apiserverFacts(context: Context): string {
  const minor = minorVersion(context);
  return [minor && `1.${minor}`, showsRequests(context).hasAccessLines && '(-v=3 or more)'].filter(Boolean).join(' ');
}

type BlindSpot = readonly [unseen: readonly string[], sentence: string];

function blindSpots(context: Context): BlindSpot[] {
  const components = [...context.patterns.components, ...context.places.all.map(({ component }) => component)];
  const has = (component: string): boolean => components.includes(component);
  const hasServer = has('apiserver') || components.some(isAllInOne);
  const { hasTraces, hasAccessLines } = showsRequests(context);
  // Before 1.31 a slow request is traced at any verbosity, so a log without traces had none.
  const slow = !hasTraces && !(minorVersion(context)! < 31) ? ['slow requests'] : [];
  const spots: (BlindSpot | false)[] = [
    !hasServer &&
      has('audit') && [
        ['crashes', 'the reasons of errors'],
        "An audit log shows requests only: add the apiserver's for crashes and the reasons of errors.",
      ],
    !hasServer &&
      !has('audit') && [
        ['slow requests', 'failing webhooks'],
        "Without the apiserver's log, slow requests and failing webhooks can go unseen.",
      ],
    hasServer &&
      !hasAccessLines &&
      !has('audit') && [
        [...slow, '429s', '403s'],
        `At this verbosity the apiserver logs no ${[...slow, '429s'].join(', ')} or 403s: use -v=3, or add its audit log.`,
      ],
    has('apiserver') &&
      !has('etcd') &&
      !components.some(isAllInOne) && [['a slow disk'], "Only etcd's own log can show a slow disk."],
    has('controller-manager') &&
      !has('kubelet') &&
      !has('state') && [['lost nodes'], 'Below -v=2, the controller manager may not log that a node turned NotReady.'],
    context.store.allTraits.some(({ format }) => format === 'klog-json') && [
      ['unknown warnings'],
      "klog's JSON marks no line as a warning, so unknown ones go unseen.",
    ],
  ];
  return spots.filter((spot) => spot !== false);
}
