// The knowledge has the words for every topic, and its detector the facts that fill them in.

import { quoteForShell } from '../../text/escape';
import { DETECTED } from '../knowledge';
import { concatRows } from '../row-lists';
import type { Description, Episode, Facts, Topic } from './episode';
import type { Place } from './places';
import { fillIn } from './wording';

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
