// Gives the trouble that a detector finds its place in the graph and its words, from knowledge/detected.toml.

import type { Rows } from '../../model/rows';
import { DETECTED } from '../knowledge';
import type { Context } from './context';
import type { Description, Episode, Stretch, Topic } from './episode';
import type { Place } from './places';
import { concatRows, spanOfRows } from '../row-lists';
import { wordsOf, type Values } from './wording';

/** What a detector knows of some episodes. Its `details` follow those of the entry. */
export interface Facts extends Partial<Description> {
  readonly values: Values;
  /** Another entry, whose words fit these episodes better. */
  readonly variant?: string;
}

/** With `about`, each subject is an incident of its own. The evidence is `finding:NAME`, unless the facts give other. */
export function topicOf<Own extends Episode>(
  { selectors }: Context,
  name: string,
  factsOf: (episodes: readonly Own[], rows: Rows) => Facts,
  about?: string,
): Topic<Own> {
  const { kind, label, condition, incident } = DETECTED[name]!;
  return {
    kind,
    label,
    condition,
    incident: about === undefined ? incident! : `${incident} ${about}`,
    describe(episodes) {
      const rows = concatRows(episodes);
      const { values, variant = name, details = [], ...facts } = factsOf(episodes, rows);
      const words = wordsOf(DETECTED[variant]!, values);
      return {
        ...words,
        details: [...words.details, ...details],
        component: DETECTED[variant]!.component ?? '',
        count: rows.length,
        evidence: () => selectors.evidenceOf(name, rows),
        ...facts,
      };
    },
  };
}

/** The same lines and the same kind of trouble, blamed on one place. */
export function recast(
  context: Context,
  seen: Topic,
  name: string,
  place: Place,
  factsOf: (described: Description) => Facts,
): Topic {
  const topic = topicOf(
    context,
    name,
    (episodes) => {
      const described = seen.describe(episodes);
      const { effect, count, evidence } = described;
      return { effect, count, evidence, ...factsOf(described) };
    },
    place.name,
  );
  return { ...topic, kind: seen.kind, label: seen.label, order: seen.order };
}

/** For lines that no rule has read, and that have no rhythm. From now on, `finding:NAME` selects them. */
export function claim({ store, selectors }: Context, name: string, rows: Rows): Stretch {
  selectors.add(name, '', rows);
  return { ...spanOfRows(store, rows), rows, usualGap: 0 };
}
