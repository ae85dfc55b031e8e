// Hosts that slept or were paused, which explains the tokens and leases that expired meanwhile.

import type { Row } from '../../../model/rows';
import { MINUTE, SECOND, type Micros } from '../../../model/time';
import { times } from '../../../text/numbers';
import type { Context } from '../context';
import type { Episode } from '../episode';
import { pathsTo } from '../graph';
import type { Place } from '../places';
import { stretchAt } from '../stretches';
import { topicOf } from '../topic';
import { formatTime, programsOf } from '../wording';

const SHORTEST_PAUSE = 5 * MINUTE;
/** What expired in a pause shows within this time of its end. */
const AFTERMATH = MINUTE;
/** A line is periodic if it comes this often on either side of a gap, and the gap is this many times its period. */
const BEATS = 3;
const PERIODS = 10;
const MOST_ROWS = 500;

interface Pause extends Episode {
  readonly length: Micros;
}

export function findPauses(context: Context, episodes: readonly Episode[]): Episode[] {
  const topic = topicOf<Pause>('host-paused', (pauses, rows) => ({
    values: {
      often: times(pauses.length),
      longest: formatTime(Math.max(...pauses.map(({ length }) => length))),
      program: programsOf(context, rows)[0] ?? 'it',
    },
  }));
  const lengths = new Map<Row, Micros>();
  for (const { topic, rows } of episodes) {
    if (!pathsTo(topic.condition ?? '').some(({ cause }) => cause === 'host-paused')) continue;
    const found = pauseBefore(context, context.places.at(rows[0]!), rows[0]!);
    if (found && context.isSelected(found.after)) lengths.set(found.after, found.length);
  }
  return [...lengths].map(([after, length]): Pause => {
    const stretch = stretchAt(context.store, Uint32Array.of(after));
    const end = stretch.start + AFTERMATH;
    return { ...stretch, end, length, topic, severity: 'warning', significance: 'background', state: 'recovered' };
  });
}

function pauseBefore(context: Context, place: Place, row: Row): { after: Row; length: Micros } | undefined {
  const { store, places, lifetimes } = context;
  let after = row;
  for (const before of places.walk(place, row, -1)) {
    const length = store.time(after) - store.time(before);
    if (length >= SHORTEST_PAUSE) {
      const isRestart = lifetimes.get(place)?.some(({ start = -1 }) => start > before && start <= row);
      const earlier = periodicFrom(context, place, before + 1, -1, length / PERIODS);
      const goesOn = [...periodicFrom(context, place, after - 1, 1, length / PERIODS)].some((id) => earlier.has(id));
      return goesOn && !isRestart ? { after, length } : undefined;
    }
    if (row - before > MOST_ROWS) break;
    after = before;
  }
  return undefined;
}

/** The patterns of routine lines that repeat on one side of a row, with a period of at most `longest`. */
function periodicFrom(
  { store, places, patterns }: Context,
  place: Place,
  from: Row,
  step: 1 | -1,
  longest: Micros,
): Set<string> {
  const seen = new Map<string, { time: Micros; beats: number }>();
  let count = 0;
  for (const row of places.walk(place, from, step)) {
    if (++count > MOST_ROWS) break;
    const { id, severity, isNoise } = patterns.patternAt(row);
    const { time = NaN, beats = 0 } = seen.get(id) ?? {};
    const period = Math.abs(store.time(row) - time);
    if (severity === 'info' || isNoise)
      seen.set(id, { time: store.time(row), beats: beats + Number(period > SECOND && period <= longest) });
  }
  return new Set([...seen].flatMap(([id, { beats }]) => (beats >= BEATS ? id : [])));
}
