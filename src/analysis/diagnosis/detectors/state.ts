// What a bundle's state adds to its logs: it rules out crashes, and says what is still broken and what is over.

import type { LogEvent } from '../../../model/event';
import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { describeFaults, LABELS, type Fault } from '../../cluster/fault';
import { currentWarnings, faultOf, faultOfEvent, subjectOfEvent } from '../../cluster/faults';
import { statesOf, timeIn } from '../../cluster/states';
import { groupBy } from '../../collections';
import { componentNamed, ruleOf } from '../../knowledge';
import type { Context } from '../context';
import type { Episode, Topic } from '../episode';
import { selectorFor } from '../evidence';
import { stateOf } from '../judgement';
import { COLLECTING } from '../places';
import type { Exit } from './exit-wording';

interface FaultEpisode extends Episode {
  readonly fault: Fault;
}

/** False if the container's status shows that it went on running, or ended well, whatever it printed. */
export function isBorneOut({ store }: Context, { lifetime: { place }, end }: Exit): boolean {
  const { status, isWorkload } = place;
  const time = store.time(end.rows[0]!);
  if (!status || time - (status.time ?? NaN) > COLLECTING) return true;
  const { fields } = status;
  if (fields.get('reason') === 'Completed') return time < timeIn(status, 'started');
  // A table of pods gives no start times. A static pod that was replaced counts its restarts afresh.
  const isFirstRun = isWorkload && fields.get('restarts') === '0';
  return fields.get('phase') !== 'running' || !(isFirstRun || time > timeIn(status, 'since') + SECOND);
}

/** Adds an episode for each fault in the state. Where the logs show the same trouble, they give its title. */
export function* withState(context: Context, found: readonly Episode[]): Task<Episode[]> {
  const { store } = context;
  const now = store.timeSpan?.end ?? NaN;
  const states = statesOf(store).filter(({ row }) => context.isSelected(row));
  const warnings = yield* currentWarnings(store, context.rows, now);
  const faults = states.flatMap((state) => faultOf(state, now) ?? []);
  const broken = new Set(faults.flatMap(({ subject, isOver }) => (isOver ? [] : subject)));
  const listed = new Set(states.flatMap(({ fields }) => fields.get('pod') ?? fields.get('name') ?? []));
  const isWell = (subject: string): boolean => listed.has(subject) && !broken.has(subject);
  // Where a log ends too soon to tell, the state does tell.
  let episodes = found.map((episode): Episode => {
    const isOver = episode.subjects?.length && episode.subjects.every(isWell) && isAboutHealth(episode);
    return isOver && stateOf(context, episode) === 'unknown' ? { ...episode, state: 'recovered' } : episode;
  });

  const current = groupBy(warnings, subjectOfEvent);
  for (const event of warnings) {
    const fault = faultOfEvent(event);
    if (fault && !broken.has(fault.subject)) faults.push(fault);
  }
  const topics = new Map<string, Topic<FaultEpisode>>();
  const own: FaultEpisode[] = [];
  for (const fault of faults) {
    const same = episodes.filter((episode) => showsFault(context, episode, fault));
    // A program's own last words say more than what others saw of it.
    const witness = same.findLast(({ lastWords }) => lastWords !== undefined) ?? same.at(-1);
    if (witness?.lastWords !== undefined) {
      episodes = episodes.map((it) => (same.includes(it) && !it.downtime ? { ...it, signOf: witness } : it));
    }
    if (!topics.has(fault.headline)) topics.set(fault.headline, topicOf(fault));
    const events = broken.has(fault.subject) ? (current.get(fault.subject) ?? []) : [];
    own.push({ ...episodeOf(context, fault, events), topic: topics.get(fault.headline)!, signOf: witness });
    yield;
  }
  return [...episodes, ...own];
}

function isAboutHealth({ topic, downtime }: Episode): boolean {
  return downtime !== undefined || /^(pod-failing|pod-unready|node-not-ready)$/.test(topic.condition ?? '');
}

/** Whether the logs show the same trouble, and not as over. A crash loop's last exit can be minutes old. */
function showsFault(context: Context, episode: Episode, fault: Fault): boolean {
  const { topic, subjects = [], significance, host, rows } = episode;
  const place = context.places.at(rows[0]!);
  if (episode.lastWords !== undefined) return place.status?.row === fault.event.row && fault.kind === 'pod-crash-loop';
  const isAlike = fault.condition !== undefined && (topic.condition === fault.condition || topic.kind === fault.kind);
  const isAbout = [...subjects, host ?? place.host].includes(fault.subject);
  return isAlike && isAbout && significance === 'alarm' && stateOf(context, episode) !== 'recovered';
}

function episodeOf(context: Context, fault: Fault, events: readonly LogEvent[]): Omit<FaultEpisode, 'topic'> {
  const { event, kind, subject, severity, component, isOver, isDown } = fault;
  const end = event.time ?? NaN;
  const since = timeIn(event, event.format === 'event' ? 'first' : isOver ? 'finished' : 'since') || end;
  // The log's clock shows no day that the log does not have.
  const start = Math.min(end, Math.max(since, context.store.timeSpan?.start ?? NaN));
  const rows = Uint32Array.from(
    [...events, event].sort((a, b) => a.time! - b.time!),
    ({ row }) => row,
  );
  return {
    fault,
    rows,
    selector: selectorFor(kind, subject),
    start,
    end: isOver ? start : end,
    usualGap: 0,
    severity,
    significance: severity === 'info' ? 'brief' : 'alarm',
    state: isOver ? 'recovered' : severity === 'info' ? 'unknown' : 'ongoing',
    subjects: subject ? [subject] : [],
    host: event.fields.get('node'),
    downtime: isDown
      ? { start, end, component, condition: componentNamed(component)?.absence, isExplained: true }
      : undefined,
  };
}

function topicOf({ kind, headline, condition }: Fault): Topic<FaultEpisode> {
  return {
    ...ruleOf({ kind, condition, label: LABELS[kind] }),
    incident: `state ${headline}`,
    order: Number.MAX_SAFE_INTEGER,
    factsOf: (episodes) => describeFaults(episodes.map(({ fault }) => fault)),
  };
}
