// Which episodes of an incident give its title, and what is said of the others.

import { SEVERITY_RANK } from '../../model/severity';
import { MINUTE, SECOND } from '../../model/time';
import { groupBy } from '../collections';
import { overlapOf } from '../spans';
import type { Context } from './context';
import type { Description, Episode, Topic } from './episode';
import { depthOf } from './graph';
import { isInPhase } from './judgement';
import { describe } from './topic';
import type { Member, Tree } from './trees';

export interface Story extends Omit<Description, 'effect' | 'count'> {
  readonly head: Topic;
  /** The episodes that the title is about, in order of time. */
  readonly own: readonly Episode[];
  /** The roots of recurrences that show only from another side. */
  readonly elsewhen: readonly Episode[];
  readonly effects: readonly string[];
}

const MOST_LINES = 6;
/** The programs of one host stop and start within this time of each other. */
const MEANWHILE = 30 * SECOND;
/** In so long a time, even a healthy cluster logs a line or two of slight trouble, which is then no effect. */
const LONG_FAULT = 5 * MINUTE;

export function storyOf(context: Context, trees: readonly Tree[]): Story {
  const head = headOf(context, trees);
  const isMain = (tree: Tree): boolean => standInsOf(context, tree).some(({ topic }) => topic === head);
  const [main, others] = [trees.filter(isMain), trees.filter((tree) => !isMain(tree))];
  const own = main
    .flatMap((tree) => standInsOf(context, tree))
    .filter(({ topic }) => topic === head)
    .sort((a, b) => a.start - b.start);
  const signs = byTopic(inRole(main, 'cause').filter(({ topic }) => topic !== head));
  const { title, advice, component, details, subjects } = describe(own, subjectsOfSigns(context, signs));

  const isAnotherExit = ({ downtime }: Episode): boolean =>
    downtime !== undefined && downtime.component !== own[0]!.downtime?.component;
  const isDifferent = ([first]: Episode[]): boolean => first!.topic.kind !== head.kind || isAnotherExit(first!);
  const also = told(context, main, signs.filter(isDifferent)).map((line) => `Also: ${line}.`);
  const recurrences = byTopic(others.map(({ root }) => root))
    .slice(0, MOST_LINES)
    .map((roots) => {
      const described = describe(roots);
      const effects = effectsOf(
        context,
        others.filter(({ root }) => root.topic === roots[0]!.topic),
      );
      const line = [described.title, ...effects].join('; so: ');
      const isMeanwhile = roots.every((root) => own.some((episode) => overlapOf(root, episode) > -MEANWHILE));
      // The kernel and the kubelet have two wordings for one kill or one crash loop.
      const isNamed = described.subjects.length > 0 && described.subjects.every((name) => title.includes(name));
      const isSaid =
        line === title || (isMeanwhile && isNamed && effects.length === 0 && roots[0]!.topic.kind === head.kind);
      return {
        subjects: described.subjects,
        lines: isSaid ? [] : [`${isMeanwhile ? 'Also' : 'At other times'}: ${line}.`],
      };
    });
  const notes = trees.flatMap(({ root }) => root.note ?? []);
  return {
    head,
    own,
    title,
    advice,
    component,
    elsewhen: others.map(({ root }) => root),
    effects: effectsOf(context, main),
    details: [...new Set([...notes, ...also, ...recurrences.flatMap(({ lines }) => lines), ...details])],
    subjects: [...new Set([...subjects, ...recurrences.flatMap((it) => it.subjects)])],
  };
}

/** The root, and the other sides of its condition that can stand for it. A mere blip within it cannot. */
function standInsOf({ places }: Context, { root, members }: Tree): Episode[] {
  const isAlike = ({ topic, significance, rows }: Episode): boolean =>
    topic.condition === root.topic.condition &&
    significance === 'alarm' &&
    places.at(rows[0]!).isWorkload === places.at(root.rows[0]!).isWorkload;
  return members.flatMap(({ episode, role }) =>
    episode === root || (role === 'cause' && isAlike(episode)) ? episode : [],
  );
}

/** Of the gravest recurrences the deepest cause, and of its sides the most telling. */
function headOf(context: Context, trees: readonly Tree[]): Topic {
  const gravest = trees.reduce((most, { alarms }) => Math.max(most, gravityOf(alarms)), 0);
  const compare = (a: Episode, b: Episode): number =>
    depthOf(b.topic.condition) - depthOf(a.topic.condition) ||
    (a.topic.order ?? 0) - (b.topic.order ?? 0) ||
    b.rows.length - a.rows.length;
  const candidates = trees
    .filter(({ alarms }) => gravityOf(alarms) === gravest)
    .flatMap((tree) => standInsOf(context, tree));
  return candidates.reduce((best, next) => (compare(next, best) < 0 ? next : best)).topic;
}

/** The rank of the most severe alarm, and zero if there is none. */
function gravityOf(episodes: readonly Episode[]): number {
  return episodes.reduce(
    (most, it) => Math.max(most, it.significance === 'alarm' ? 1 + SEVERITY_RANK[it.severity] : 0),
    0,
  );
}

function inRole(trees: readonly Tree[], role: Member['role']): Episode[] {
  return trees.flatMap(({ members }) => members.flatMap((member) => (member.role === role ? member.episode : [])));
}

/** Most serious first, then in order of time. */
export function byTopic(episodes: readonly Episode[]): Episode[][] {
  const groups = groupBy(
    episodes.toSorted((a, b) => a.start - b.start),
    ({ topic }) => topic,
  );
  return [...groups.values()].sort((a, b) => gravityOf(b) - gravityOf(a));
}

/** The most serious of a kind speaks for it, but each program's death and each webhook is told. */
function effectsOf(context: Context, trees: readonly Tree[]): string[] {
  const kinds = new Set<string>();
  const isNew = ([first]: Episode[]): boolean => {
    const isFirst = !kinds.has(first!.topic.kind);
    kinds.add(first!.topic.kind);
    return isFirst || first!.downtime !== undefined || first!.topic.condition === 'webhook-failing';
  };
  return told(context, trees, byTopic(inRole(trees, 'effect')).filter(isNew));
}

/** Slight trouble is worth a line only beside a fault. After a downtime, it is what any start brings. */
function told(context: Context, trees: readonly Tree[], groups: readonly Episode[][]): string[] {
  const isFault = trees.some(({ root, alarms }) => alarms.length > 0 && !root.downtime);
  const isLong = trees.some(({ alarms }) => alarms.some(({ start, end }) => end - start > LONG_FAULT));
  const isWorthALine = (episode: Episode): boolean =>
    /alarm|brief/.test(episode.significance) ||
    episode.downtime !== undefined ||
    (isFault &&
      episode.significance === 'minor' &&
      !(isLong && episode.rows.length < 3) &&
      !isInPhase(context, episode));
  const lines = groups
    .filter((some) => some.some(isWorthALine))
    .slice(0, MOST_LINES)
    .map((some) => describe(some));
  return [...new Set(lines.map(({ effect, title }) => effect ?? title))];
}

/** A member without quorum turns its own host's clients away, so its address does not say who is missing. */
const OWN_MEMBER = /^(127\.0\.0\.1|localhost|\[::1\]):2379$/;

/** The names from the deepest of the signs that give any. */
function subjectsOfSigns(context: Context, signs: readonly Episode[][]): readonly string[] {
  for (const some of signs.toSorted(([a], [b]) => depthOf(b!.topic.condition) - depthOf(a!.topic.condition))) {
    // A member that is shutting down misses its healthy peers for a moment.
    const credible = some.filter((episode) => !isInPhase(context, episode));
    const { subjects } = describe(credible.length > 0 ? credible : some);
    if (subjects.some((subject) => !OWN_MEMBER.test(subject))) return subjects;
  }
  return [];
}
