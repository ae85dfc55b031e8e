// The times in which programs start and stop. Much that is alarming in mid-run is routine then.

import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { componentNamed } from '../knowledge';
import { SpanIndex } from '../spans';
import { LONGEST_SHUTDOWN_LULL, type Lifetime } from './lifetimes';
import { isElsewhere, type Place } from './places';

/** From an orderly stop to the next start, or a start by itself. */
interface Phase extends TimeSpan {
  readonly place: Place;
  readonly endsInStart: boolean;
}

const LONGEST_RESTART = 10 * MINUTE;
/** Trouble with a grace this long waits for pods, and begins later too. */
export const PODS_START = 2 * MINUTE;
const LEAD = 2 * SECOND;
/** Errors of a start come before the lines that say it has gone well. */
const READY_LEAD = 10 * SECOND;
const ONSET = 8 * SECOND;
/** A process that lives for less than this has not really started, and its errors get no excuse. */
const SHORTEST_RUN = 30 * SECOND;

export class Phases {
  private readonly index: SpanIndex<Phase>;

  constructor(store: EventStore, lifetimes: ReadonlyMap<Place, readonly Lifetime[]>) {
    const phases = [...lifetimes.values()].flatMap((own) =>
      own.flatMap((lifetime, at) => phasesOf(store, lifetime, own[at - 1], own[at + 1])),
    );
    this.index = new SpanIndex(phases.filter(({ start }) => !Number.isNaN(start)).sort((a, b) => a.start - b.start));
  }

  get isEmpty(): boolean {
    return this.index.all.length === 0;
  }

  /**
   * Whether trouble lies within a shutdown or a start: of the program that logged it, of the component that it blames,
   * or of one that it depends on. After a start it must begin early and end within the grace.
   */
  during({ start, end }: TimeSpan, witness: Place, grace: Micros, blamed?: string): 'start' | 'stop' | undefined {
    const onset = grace >= PODS_START ? grace / 3 : ONSET;
    const phase = this.index
      .touching({ start: start - onset, end: start })
      .find((it) => isFelt(it.place, witness, blamed) && end <= it.end + (it.endsInStart ? grace : 0));
    return phase && (phase.endsInStart ? 'start' : 'stop');
  }
}

/** Every program notices the apiserver come and go, and the kubelet or the system of its own host. */
function isFelt(place: Place, witness: Place, blamed: string | undefined): boolean {
  const { role, absence } = componentNamed(place.component) ?? {};
  if (place === witness || absence === 'apiserver-stopped') return true;
  const isLocal = role === 'host' || place.component === 'kubelet';
  return isLocal ? !isElsewhere(place, witness) : place.component === blamed;
}

function phasesOf(store: EventStore, lifetime: Lifetime, previous?: Lifetime, next?: Lifetime): Phase[] {
  const { place, start, ready, end } = lifetime;
  const phases: Phase[] = [];
  const ended = end && end.how !== 'stopped' ? store.time(end.rows[0]!) : Infinity;
  // What came before a death is no part of the start after it.
  const death = previous ? store.time(previous.end!.rows.at(-1)!) + 1 : -Infinity;
  const earliest = Math.max(death, start === undefined ? -Infinity : store.time(start) - LEAD);
  for (const row of start === undefined ? ready : [start, ...ready]) {
    const time = store.time(row);
    const from = Math.min(time, Math.max(time - READY_LEAD, earliest));
    if (ended - time >= SHORTEST_RUN) phases.push({ place, start: from, end: time, endsInStart: true });
  }
  if (end?.how === 'stopped' || end?.how === 'signalled') {
    const [from, last] = [store.time(end.rows[0]!), store.time(end.rows.at(-1)!)];
    const back = next?.start ?? next?.ready[0];
    const endsInStart = back !== undefined && store.time(back) - last <= LONGEST_RESTART;
    phases.push({
      place,
      // A host that shuts down stops its units one by one, and those that stop last miss the others.
      start: from - (end.isReboot ? LONGEST_SHUTDOWN_LULL : LEAD),
      end: endsInStart ? store.time(back) : last + LONGEST_SHUTDOWN_LULL,
      endsInStart,
    });
  }
  return phases;
}
