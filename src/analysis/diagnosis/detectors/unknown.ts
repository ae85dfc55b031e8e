// Errors that no rule knows. Most of those in a healthy log are harmless, so they need a further reason to be shown.

import { isAtLeast } from '../../../model/severity';
import type { Task } from '../../../model/task';
import { MINUTE, SECOND } from '../../../model/time';
import { plural } from '../../../text/numbers';
import { groupBy, tallyOf } from '../../collections';
import { isKubernetes, isPlatform } from '../../patterns/components';
import type { Pattern } from '../../patterns/patterns';
import { isExcerpt, isOngoing, judge, type Context } from '../context';
import { concatRows, sampleOf, stretchesOf, type Episode, type Standing, type Stretch, type Topic } from '../episode';
import { evidenceOfLines } from '../evidence';
import { inTimeOrder, type LineGroup } from '../lines';
import { listNames, programsOf, quoteRow, SAMPLE, typicalRow } from '../wording';

/** Words that are bad news even once, and at any level. */
const GRAVE =
  /\b(is corrupt|corrupted(?! or uncleanly)|data loss|deadlock detected|input\/output error|cannot allocate memory|certificate has expired|database disk image is malformed|corrupt object)\b/i;

const FAILURE =
  /\b(fail(s|ed|ure)?|unable|cannot|can't|could not|refused|denied|rejected|timed out|exceeded|mismatch)\b/i;

function isError({ severity, template }: Pattern): boolean {
  return isAtLeast(severity, 'error') || GRAVE.test(template);
}

/** A warning counts only in an excerpt: whole logs have too many that never stop and never matter. */
export function mayBeUnknownFault(pattern: Pattern): boolean {
  const { severity, template, isNoise } = pattern;
  return (
    !isNoise &&
    !template.startsWith('Trace ') &&
    (isError(pattern) || (severity === 'warning' && FAILURE.test(template)))
  );
}

/** What cannot be measured on one kind of host fails there for ever, and harms nothing. */
const MEASURING =
  /\b(stats|cgroups?|cadvisor|fsinfo|hugetlb|cpuset|not supported|Table does not exist|unsupported|not implemented)\b/i;

const BURST = 5;
const FLOOD = 200;
const PERSISTENT_LINES = 20;
const PERSISTENT = 5 * MINUTE;
/** A start can go wrong in many ways before it goes right. */
const GRACE_SECONDS = 120;
const LONGEST_TITLE_QUOTE = 140;

export function* findUnknownErrors(context: Context): Task<Episode[]> {
  const { store, lines } = context;
  const unknown = lines.groups.filter(
    ({ pattern, rule, isExit, isBystander, component, format }) =>
      mayBeUnknownFault(pattern) &&
      !rule &&
      !isExit &&
      !isBystander &&
      component !== 'minikube' &&
      format !== 'manifest',
  );
  const topics = new Map<string, Topic>();
  const episodes: Episode[] = [];
  // One line of code is one complaint, however many patterns the names in it make.
  for (const groups of groupBy(unknown, (group) => siteOf(context, group)).values()) {
    const { component, pattern } = groups[0]!;
    if (!topics.has(component)) topics.set(component, topicOf(context, component));
    const rows = lines.selected(yield* inTimeOrder(store, concatRows(groups)));
    for (const stretch of stretchesOf(store, rows)) {
      const standing = standingOf(context, stretch, pattern);
      if (standing !== 'weak')
        episodes.push({ ...stretch, topic: topics.get(component)!, severity: 'warning', standing });
    }
    yield;
  }
  return episodes;
}

function siteOf({ store }: Context, { component, pattern, rows }: LineGroup): string {
  const { source, line } = store.traits(rows[0]!);
  return `${component} ${source}:${line} ${pattern.template.slice(0, source ? 12 : 40)}`;
}

function standingOf(context: Context, stretch: Stretch, pattern: Pattern): Standing {
  const { rows, start, end } = stretch;
  if (GRAVE.test(pattern.template)) return 'alarm';
  if (isExcerpt(context, stretch))
    return context.lifecycle.excuses(stretch, rows[0]!, GRACE_SECONDS * SECOND) ? 'weak' : 'alarm';
  if (!isError(pattern)) return 'weak';
  const needed = isOngoing(context, stretch) ? PERSISTENT / 2 : 2 * PERSISTENT;
  const persists = rows.length >= Math.max(PERSISTENT_LINES, (end - start) / (2 * MINUTE)) && end - start >= needed;
  const standing = judge(context, stretch, { minimum: persists ? 1 : BURST, grace: GRACE_SECONDS });
  if (standing !== 'alarm') return 'weak';
  const component = context.patterns.componentAt(rows[0]!);
  const isAside = MEASURING.test(pattern.template) || (isPlatform(component) && !isKubernetes(component));
  return isAside ? 'weak' : persists || rows.length >= FLOOD ? 'alarm' : 'brief';
}

function topicOf(context: Context, component: string): Topic {
  return {
    kind: 'error-burst',
    label: 'errors',
    incident: `errors ${component}`,
    describe(episodes) {
      const alarms = episodes.filter(({ standing }) => standing === 'alarm');
      const [worst, ...others] = (alarms.length > 0 ? alarms : [...episodes]).sort(
        (a, b) => b.rows.length - a.rows.length,
      );
      const row = typicalRow(context, worst!.rows);
      const rows = concatRows(episodes);
      const quotes = new Map(others.map((other) => [context.patterns.patternIdAt(other.rows[0]!), other.rows[0]!]));
      quotes.delete(context.patterns.patternIdAt(row));
      const [short, whole] = [quoteRow(context, row, LONGEST_TITLE_QUOTE), quoteRow(context, row)];
      const sources = tallyOf(sampleOf(rows, SAMPLE), (it) => context.store.traits(it).source).map(([name]) => name);
      const from = listNames(programsOf(context, rows), 2);
      return {
        title: `${plural(rows.length, 'error')}${from && ` from ${from}`}: ${short}`,
        details: [
          short !== whole && `In full: ${whole}`,
          ...[...quotes.values()].slice(0, 3).map((other) => `Also: ${quoteRow(context, other, LONGEST_TITLE_QUOTE)}`),
          sources.length > 0 && `From ${listNames(sources)}.`,
        ],
        advice: 'No rule knows these errors: read the first of them, and what came just before it.',
        component,
        subjects: sources.slice(0, 1),
        count: rows.length,
        evidence: () => evidenceOfLines(context, rows),
      };
    },
  };
}
