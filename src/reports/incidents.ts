import { clusterOf, describeCluster } from '../analysis/cluster/cluster';
import type { Diagnosis } from '../analysis/diagnosis/diagnose';
import type { Incident } from '../analysis/diagnosis/incidents';
import { ifCutShort, isKnown } from '../analysis/runs/baseline';
import { keptOf, lengthMs, spanOfRun } from '../analysis/runs/run';
import { SEVERITY_LETTER } from '../model/severity';
import { addTerm } from '../query/edit';
import { timeJson } from '../text/json';
import { formatCount, listFirst, plural } from '../text/numbers';
import { span, type Line } from '../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES } from '../text/styles';
import { joinParagraphs, type Page } from '../text/table';
import { padEnd, textWidth } from '../text/width';
import { diagnoseSlice, drawRecap, findingJson, verdictOf } from './findings';
import { drawQuery, hang, queryFlag } from './paragraphs';
import { clockOf, type LogClock, type Report, type Slice } from './report';

const INDENT = '    ';
const ALSO = 'Also: ';
const EPISODES_LISTED = 4;
const HOSTS_LISTED = 6;
const SCREEN_ROWS = 18;
const LONGEST_QUERY = 120;

export const incidents: Report<Incident> = {
  name: 'incidents',
  description: 'say what went wrong: each cause, with its effects',
  examples: [
    ['What went wrong?', 'kloupe incidents apiserver.log etcd.log'],
    ['Fail a CI job on what a good run did not have', 'kloupe incidents run.log --baseline good.log --fail-on warning'],
  ],
  key: 'f',
  options: ['baseline'],
  orders: [
    // The diagnosis ranks by harm, which weighs more than the level.
    { name: 'severity', label: 'most serious', compare: () => 0 },
    { name: 'time', label: 'earliest', compare: (a, b) => (a.span?.start ?? 0) - (b.span?.start ?? 0) },
  ],
  severityOf: ({ severity }) => severity,
  *build(slice, { baseline }) {
    const diagnosis = yield* diagnoseSlice(slice);
    const { incidents: all, coverage } = diagnosis;
    const runMs = lengthMs(yield* spanOfRun(slice));
    const items = baseline ? all.filter((incident) => !isKnown(keptOf(incident), runMs, baseline.runs)) : all;
    const known = all.length - items.length;
    const notes = [
      ...(known > 0 ? [`Left out: ${plural(known, 'incident')} that ${baseline!.title} has too.`] : []),
      ...coverage.sentences,
    ];
    const verdict = verdictOf(slice, diagnosis, known > 0);
    const clock = clockOf(slice.store);
    const cluster = clusterOf(slice.store);
    const about = cluster && describeCluster(cluster, slice.store.zone);
    return {
      items,
      columns: [
        {
          title: '  where',
          text: ({ severity, component }) => `${SEVERITY_LETTER[severity]} ${component}`,
          style: ({ severity }) => ({ ...SEVERITY_STYLES[severity], ...HEADING }),
        },
        { title: 'when', text: (incident) => when(incident, clock), style: () => QUIET, fromWidth: { explorer: 60 } },
        { title: 'incident', text: ({ title }) => title, shrinksTo: 10 },
      ],
      notes,
      gateCaveat: () => baseline && ifCutShort(runMs, baseline.runs),
      diagnosis,
      whyEmpty: verdict,
      toJson: (incident) => incidentJson(incident, slice),
      queryOf: ({ query }) => query,
      describe: (incident) => [
        span(incident.title, HEADING),
        ...paragraphsOf(incident, clock).map(([label, text]) => span(label + text)),
        span(`Evidence: ${incident.query}`, QUIET),
      ],
      draw(shown, page) {
        const blocks = drawIncidents(shown, slice, page);
        return joinParagraphs([
          about ? hang('', about, page) : [],
          shown.some(({ severity }) => severity !== 'info') ? [] : hang('', verdict, page, HEADING),
          ...blocks,
          blocks.flat().length > SCREEN_ROWS ? drawRecap(shown, this.columns, page) : [],
          drawUnexplained(diagnosis, slice.query, page),
          hang('', notes.join(' '), page),
        ]);
      },
    };
  },
};

function incidentJson(incident: Incident, slice: Slice): object {
  const { id, severity, kind, title, details, advice, component, hosts, inputs, subjects, state, ongoing } = incident;
  const spanJson = (time: Incident['span']): object => ({ start: timeJson(time?.start), end: timeJson(time?.end) });
  return {
    id,
    severity,
    kind,
    title,
    details: [...claimsOf(incident).map((claim) => claim.join('')), ...details],
    advice,
    component,
    hosts,
    inputs,
    subjects,
    ...spanJson(incident.span),
    episodes: incident.episodes.map(spanJson),
    state,
    ongoing,
    query: addTerm(slice.query, incident.query),
    findings: incident.findings.map((finding) => ({
      ...findingJson(finding, slice),
      role: finding.role,
      because: finding.because,
    })),
  };
}

export function when({ span: time, episodes }: Incident, clock: LogClock): string {
  if (episodes.length > 1) return `${formatCount(episodes.length)} times`;
  return time ? clock.span(time) : '';
}

/** For an incident of the whole log. Its own query has some terms for each episode, and leaves out the effects. */
export function shortQuery({ id, query, effects }: Incident): string {
  return query.length > LONGEST_QUERY || effects.length > 0 ? `incident:${id}` : query;
}

const STATES: Readonly<Record<Incident['state'], string>> = {
  ongoing: 'still going on where the log ends',
  recovered: 'over before the log ends',
  unknown: 'the log does not show whether it is over',
};

/** A label, which may be empty, and the text that follows it. */
export type Paragraph = [label: string, text: string];

function claimsOf({ effects, possibly }: Incident): Paragraph[] {
  return [...possibly.map((it): Paragraph => ['Possibly: ', it]), ...effects.map((it): Paragraph => ['So: ', it])];
}

/** All that is said of an incident below its title. */
export function paragraphsOf(incident: Incident, clock: LogClock): Paragraph[] {
  const { details, advice, episodes, hosts, state, span: time } = incident;
  const last = episodes.length > EPISODES_LISTED ? `, the last ${clock.span(episodes.at(-1)!)}` : '';
  const times = time ? `${listFirst(episodes, EPISODES_LISTED, clock.span)}${last}; ${STATES[state]}` : '';
  const paragraphs: Paragraph[] = [
    ...claimsOf(incident),
    ...details.map((it): Paragraph => (it.startsWith(ALSO) ? [ALSO, it.slice(ALSO.length)] : ['', it])),
    ['Seen on: ', listFirst(hosts, HOSTS_LISTED)],
    ['When: ', times],
    ['Next: ', advice],
  ];
  return paragraphs.filter(([, text]) => text !== '');
}

function drawIncidents(shown: readonly Incident[], { store, query }: Slice, page: Page): Line[][] {
  const clock = clockOf(store);
  const widest = (text: (incident: Incident) => string): number =>
    shown.reduce((most, incident) => Math.max(most, textWidth(page.show(text(incident)))), 0);
  const [whereWidth, whenWidth] = [widest(({ component }) => component), widest((each) => when(each, clock))];
  return shown.map((incident) => {
    const { severity, component, title } = incident;
    const where = `${SEVERITY_LETTER[severity]} ${padEnd(page.show(component), whereWidth)}  `;
    const time = whenWidth > 0 ? `${when(incident, clock).padEnd(whenWidth)}  ` : '';
    const head = [span(where, { ...SEVERITY_STYLES[severity], ...HEADING }), span(time)];
    const text = page.show(title);
    const fitsBeside = textWidth(where + time + text) <= page.cutWidth;
    return [
      ...(fitsBeside ? [[...head, span(text, HEADING)]] : [head, ...hang(INDENT, title, page, HEADING)]),
      ...paragraphsOf(incident, clock).flatMap(([label, paragraph]) =>
        hang(INDENT + label, paragraph, page, label ? undefined : QUIET),
      ),
      ...drawQuery(
        span(`${INDENT}See: `, QUIET),
        query === '' ? shortQuery(incident) : addTerm(query, incident.query),
        page,
      ),
    ];
  });
}

function drawUnexplained({ problems, unexplained }: Diagnosis, query: string, page: Page): Line[] {
  if (unexplained.length === 0) return [];
  const width = Math.max(...unexplained.map(({ count }) => formatCount(count).length));
  const counted = plural(problems.unexplained, 'warning or error', 'warnings and errors');
  return [
    [span(`Unexplained: ${counted}`, HEADING), span(`  ${queryFlag(addTerm(query, 'is:unexplained'), page)}`, QUIET)],
    ...unexplained.flatMap(({ severity, count, program, quote }) =>
      hang(
        `${SEVERITY_LETTER[severity]} ${formatCount(count).padStart(width)}  `,
        (program && `${program}: `) + quote,
        page,
      ),
    ),
  ];
}
