import { findFindings } from '../analysis/diagnosis/findings';
import { type Finding } from '../analysis/diagnosis/finding';
import { verbosityHint } from '../analysis/diagnosis/verbosity';
import { SEVERITY_LETTER } from '../model/severity';
import type { Micros } from '../model/time';
import { addTerm } from '../query/edit';
import { formatClock, formatSpan } from '../text/clock';
import { quoteForShell } from '../text/escape';
import { timeJson } from '../text/json';
import { plural } from '../text/numbers';
import { span, type Line } from '../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES } from '../text/styles';
import { drawFact, drawTable, factLabel, joinParagraphs, LABEL_WIDTH, type Page } from '../text/table';
import type { Report, Slice } from './report';

const MOST_WITHOUT_RECAP = 2;
const RECAP_ROWS = 15;

interface FindingJson extends Pick<Finding, 'kind' | 'severity' | 'title' | 'details' | 'count' | 'query' | 'advice'> {
  readonly start?: string;
  readonly end?: string;
}

export const findings: Report<Finding, FindingJson> = {
  name: 'findings',
  description: 'say what went wrong, most serious first',
  examples: [
    ['What went wrong?', 'kloupe findings apiserver.log etcd.log'],
    ['Fail a CI job on a fault', 'kloupe findings apiserver.log --fail-on error'],
  ],
  key: 'f',
  severityOf: ({ severity }) => severity,
  *build(slice) {
    const { store, patterns, rows } = slice;
    return {
      items: yield* findFindings(store, patterns, rows),
      columns: [
        {
          title: '',
          text: ({ severity, label }) => `${SEVERITY_LETTER[severity]} ${label}`,
          style: ({ severity }) => ({ ...SEVERITY_STYLES[severity], ...HEADING }),
        },
        {
          title: 'when',
          text: (finding) => when(finding, store.zoneOffset),
          style: () => QUIET,
          fromWidth: { explorer: 60 },
        },
        { title: 'finding', text: ({ title }) => title, shrinksTo: 10 },
      ],
      toJson: (finding) => findingJson(finding, slice),
      queryOf: ({ query }) => query,
      describe: ({ title, details, advice, evidence, query }) => [
        span(title, HEADING),
        ...details.map((detail) => span(detail)),
        span(`\nNext: ${advice}`),
        span(`\nEvidence, ${plural(evidence.length, 'event')}: ${query}`, QUIET),
      ],
      draw: (found, page) => drawFindings(found, slice, page),
    };
  },
};

function when(finding: Finding, zone: Micros): string {
  return finding.span ? formatSpan(finding.span, zone) : '';
}

/** A finding's own query selects its evidence only among the events that were searched, so the slice's comes first. */
function findingJson(
  { kind, severity, title, details, span: time, count, query, advice }: Finding,
  slice: Slice,
): FindingJson {
  const times = { start: timeJson(time?.start), end: timeJson(time?.end) };
  return { kind, severity, title, details, ...times, count, query: addTerm(slice.query, query), advice };
}

function drawFindings(found: readonly Finding[], { store, rows, query }: Slice, page: Page): Line[] {
  const advised = new Set<string>();
  const paragraphs = found.map((finding): Line[] => {
    const { severity, label, title, details, advice } = finding;
    // Ten episodes of one fault need its advice once.
    const isNewAdvice = !advised.has(advice);
    advised.add(advice);
    return [
      [
        span(severity.toUpperCase().padEnd(LABEL_WIDTH), { ...HEADING, ...SEVERITY_STYLES[severity] }),
        span(page.show(label), HEADING),
        span(`  ${when(finding, store.zoneOffset)}`),
      ],
      ...[title, ...details].flatMap((text) => drawFact('', text, page)),
      ...drawFact('  next', isNewAdvice ? advice : '', page),
      ...drawEvidence(addTerm(query, finding.query), page),
    ];
  });
  if (found.every(({ severity }) => severity === 'info')) {
    const verdict = `Nothing wrong was found in ${plural(rows.length, 'event')}.`;
    paragraphs.unshift([...drawFact('Result', verdict, page), ...drawFact('', verbosityHint(store), page)]);
  }
  // By the end of a long report, the most serious findings have scrolled off the screen.
  if (page.isTerminal && found.length > MOST_WITHOUT_RECAP) paragraphs.push(drawRecap(found, store.zoneOffset, page));
  return joinParagraphs(paragraphs);
}

/** Broken only between terms, so that it still works when all its lines are pasted. */
function drawEvidence(query: string, page: Page): Line[] {
  const flag = page.show(`-q ${quoteForShell(query)}`);
  const [first, ...others] = /["/\\]/.test(flag) ? [flag] : flag.split(/(?<!^-q) /);
  const lines = [first!];
  for (const term of others) {
    const joined = `${lines.at(-1)} ${term}`;
    if (LABEL_WIDTH + joined.length > page.cutWidth) lines.push(term);
    else lines[lines.length - 1] = joined;
  }
  return lines.map((line, index) => [factLabel(index === 0 ? '  see' : ''), span(line, QUIET)]);
}

function drawRecap(found: readonly Finding[], zone: Micros, page: Page): Line[] {
  const shown = found.slice(0, RECAP_ROWS);
  const title = shown.length < found.length ? `first ${shown.length} of ${found.length}` : `all ${found.length}`;
  return drawTable(
    shown,
    [
      {
        title: `  ${title}`,
        text: ({ severity, label }) => `${SEVERITY_LETTER[severity]} ${label}`,
        style: ({ severity }) => SEVERITY_STYLES[severity],
      },
      { title: 'from', text: (finding) => (finding.span ? formatClock(finding.span.start, zone, 0) : '') },
      { title: '', text: (finding) => finding.title, shrinksTo: 10 },
    ],
    page,
  );
}
