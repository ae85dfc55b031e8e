// What an episode is about. The knowledge has the words for every topic, and its detector the facts that fill them in.

import type { Rows } from '../../model/rows';
import { quoteForShell } from '../../text/escape';
import { DETECTED } from '../knowledge';
import type { Rule } from '../knowledge/schema';
import { concatRows } from '../row-lists';
import type { Episode } from './episode';
import type { Place } from './places';
import { fillIn, type Values } from './wording';

/** One kind of evidence, or one variant or subject of it. */
export interface Topic<Own extends Episode = Episode> extends Rule {
  readonly incident: string;
  /** Of several topics that show one condition, the lowest gives the title. Absent for 0. */
  readonly order?: number;
  /** Of one or more of its episodes together. `others` are the subjects of their signs. */
  factsOf(episodes: readonly Own[], rows: Rows, others: readonly string[]): Facts;
  /** A run of an episode's rows as an episode. Without this, an episode is never cut. */
  partOf?(episode: Own, rows: Rows): Own;
}

export interface Description {
  readonly title: string;
  /** The title as an effect of something else, if that reads differently. */
  readonly effect?: string;
  /** Whole sentences. */
  readonly details: readonly string[];
  /** The next read-only check. Never an order to delete, empty, remove or replace anything. */
  readonly advice: string;
  /** Where the cause lies: `etcd`, `apiserver`, `webhook`, `client`. Empty if that is unknown. */
  readonly component: string;
  /** The names to act on: a webhook, a user, a member, a flag, a file. */
  readonly subjects: readonly string[];
  /** Of what the title counts: requests, calls or lines. */
  readonly count: number;
}

/** What it gives of a description overrides the topic's words, but its details follow the topic's. */
export interface Facts extends Partial<Omit<Description, 'details'>> {
  readonly values?: Values;
  readonly details?: readonly (string | false | undefined)[];
  /** Another entry of detected.toml, whose words fit these episodes better. */
  readonly variant?: string;
  /** Advice can hold a command, so it gets one subject, which is quoted for the shell. */
  readonly subject?: string;
}

/** The topic of an entry of detected.toml. With `about`, each subject is an incident of its own. */
export function topicOf<Own extends Episode>(name: string, factsOf: Topic<Own>['factsOf'], about?: string): Topic<Own> {
  const entry = DETECTED[name]!;
  return { ...entry, factsOf, incident: about === undefined ? entry.incident! : `${entry.incident} ${about}` };
}

/** The same lines and the same kind of trouble, blamed on one place. */
export function recast(seen: Topic, name: string, place: Place, factsOf: (seen: Description) => Facts): Topic {
  const withOwnCount = (episodes: readonly Episode[]): Facts => {
    const described = describe(episodes.map((episode) => ({ ...episode, topic: seen })));
    return { effect: described.effect, count: described.count, ...factsOf(described) };
  };
  return { ...topicOf(name, withOwnCount, place.name), kind: seen.kind, label: seen.label, order: seen.order };
}

/** The episodes are of one topic. */
export function describe(episodes: readonly Episode[], others: readonly string[] = []): Description {
  const [{ topic }, rows] = [episodes[0]!, concatRows(episodes)];
  const { values = {}, details = [], variant, subject, ...facts } = topic.factsOf(episodes, rows, others);
  const { title, effect, detail = [], advice, component = '' } = variant ? DETECTED[variant]! : topic;
  const sentences = [...[detail].flat().map((sentence) => fillIn(sentence, values)), ...details];
  return {
    title: fillIn(title, values),
    effect: effect && fillIn(effect, values),
    details: sentences.filter((sentence): sentence is string => Boolean(sentence)),
    advice: fillIn(advice, { ...values, subject: subject && quoteForShell(subject) }),
    component,
    subjects: [],
    count: rows.length,
    ...facts,
  };
}
