// What was read, and what such logs cannot show. Silence must not be taken for health.

import { plural } from '../../text/numbers';
import { statesOf } from '../cluster/states';
import { tallyOf } from '../collections';
import { BLIND_SPOTS, componentNamed, isAllInOne } from '../knowledge';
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
  const minor = minorVersion(context);
  const contents = contentsOf(context, minor);
  const names = tallyOf(platform, ({ component }) => component).map(([component, count]) =>
    [
      count > 1 && componentNamed(component)?.role !== 'host' && `${count} x`,
      component === 'event' ? 'Events' : component,
      ...(component === 'apiserver' ? [minor && `1.${minor}`, contents.has('access-lines') && '(-v=3 or more)'] : []),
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
  const has = (name: string): boolean => contents.has(name);
  const spots = BLIND_SPOTS.filter((spot) => (spot.with ?? []).every(has) && !spot.without?.some(has));
  return {
    hasRecords: true,
    unseen: spots.flatMap(({ unseen }) => unseen),
    sentences: [
      `Read${isWhole ? '' : ', within the filter'}: ${names.join(', ')}, ${Number.isNaN(start) ? 'no times' : formatTime(end - start)}.`,
      ...spots.map(({ sentence }) => sentence),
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

/** In the words of blind-spots.toml. */
function contentsOf({ store, patterns, places }: Context, minor = Infinity): Set<string | false> {
  const components = [...patterns.components, ...places.all.map(({ component }) => component)];
  const own = store.allTraits.filter(
    (_, id) => (patterns.components[id] || places.byTraits[id]!.component) === 'apiserver',
  );
  return new Set([
    ...components,
    ...store.allTraits.map(({ format }) => format),
    components.some(isAllInOne) && 'all-in-one',
    components.some((it) => it === 'apiserver' || isAllInOne(it)) && 'server',
    own.some(({ isRequest, isTrace }) => isRequest && !isTrace) && 'access-lines',
    (own.some(({ isTrace }) => isTrace) || minor < 31) && 'traces',
  ]);
}
