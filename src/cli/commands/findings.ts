import { findFindings, type Finding } from '../../analysis/diagnosis/findings';
import { verbosityHint } from '../../analysis/diagnosis/verbosity';
import { timeJson } from '../../export/json';
import { quoteForShell } from '../../export/repeat-command';
import { isAtLeast, SEVERITY_LETTER, type Severity } from '../../model/severity';
import type { Micros } from '../../model/time';
import { addTerm } from '../../query/edit';
import { formatClock, formatSpan } from '../../text/clock';
import { plural } from '../../text/numbers';
import { span, type Line } from '../../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES } from '../../text/styles';
import { EXIT, type Command } from '../command';
import { OutputClosed, type Printer } from '../printer';
import { readSlice, type Slice } from '../reading';
import { drawFact, drawTable, factLabel, LABEL_WIDTH } from '../table';

const MOST_WITHOUT_RECAP = 2;
const RECAP_ROWS = 15;

export const findings: Command = {
  name: 'findings',
  operands: '[INPUT...]',
  description: 'say what went wrong, most serious first',
  flags: ['fail-on', 'json', 'wide'],
  examples: [
    ['What went wrong?', 'kloupe findings apiserver.log etcd.log'],
    ['Fail a CI job on a fault', 'kloupe findings apiserver.log --fail-on error'],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const slice = await readSlice(invocation);
    const found = out.progress
      .run('Looking for faults', findFindings(slice.store, slice.patterns, slice.rows))
      // A finding's own query selects its evidence only among the events that were searched.
      .map((finding) => ({ ...finding, query: addTerm(options.query, finding.query) }));
    try {
      await (options.has('json') ? out.jsonArray(found, toJson) : out.lines(drawFindings(found, slice, out)));
    } catch (error) {
      // A reader that stops early must not turn a failure into a pass.
      if (!(error instanceof OutputClosed)) throw error;
    }
    const threshold = options.value('fail-on') as Severity | undefined;
    return threshold && found.some(({ severity }) => isAtLeast(severity, threshold)) ? EXIT.flagged : EXIT.done;
  },
};

function toJson({ kind, severity, title, details, start, end, count, query, advice }: Finding): object {
  return { kind, severity, title, details, start: timeJson(start), end: timeJson(end), count, query, advice };
}

function drawFindings(found: readonly Finding[], { store, rows }: Slice, out: Printer): Line[] {
  const advised = new Set<string>();
  const paragraphs = found.map((finding): Line[] => {
    const { severity, label, title, details, advice, query } = finding;
    const when = finding.start ? `  ${formatSpan(finding, store.zoneOffset)}` : '';
    // Ten episodes of one fault need its advice once.
    const isNewAdvice = !advised.has(advice);
    advised.add(advice);
    return [
      [
        span(severity.toUpperCase().padEnd(LABEL_WIDTH), { ...HEADING, ...SEVERITY_STYLES[severity] }),
        span(out.show(label), HEADING),
        span(when),
      ],
      ...[title, ...details].flatMap((text) => drawFact('', text, out)),
      ...drawFact('  next', isNewAdvice ? advice : '', out),
      ...drawEvidence(query, out),
    ];
  });
  if (found.every(({ severity }) => severity === 'info')) {
    const verdict = `Nothing wrong was found in ${plural(rows.length, 'event')}.`;
    paragraphs.unshift([...drawFact('Result', verdict, out), ...drawFact('', verbosityHint(store), out)]);
  }
  // By the end of a long report, the most serious findings have scrolled off the screen.
  if (out.isTerminal && found.length > MOST_WITHOUT_RECAP) paragraphs.push(drawRecap(found, store.zoneOffset, out));
  return paragraphs.flatMap((lines) => [[], ...lines]).slice(1);
}

/** Broken only between terms, so that it still works when all its lines are pasted. */
function drawEvidence(query: string, out: Printer): Line[] {
  const flag = out.show(`-q ${quoteForShell(query)}`);
  const [first, ...others] = /["/\\]/.test(flag) ? [flag] : flag.split(/(?<!^-q) /);
  const lines = [first!];
  for (const term of others) {
    const joined = `${lines.at(-1)} ${term}`;
    if (LABEL_WIDTH + joined.length > out.cutWidth) lines.push(term);
    else lines[lines.length - 1] = joined;
  }
  return lines.map((line, index) => [factLabel(index === 0 ? '  see' : ''), span(line, QUIET)]);
}

function drawRecap(found: readonly Finding[], zone: Micros, out: Printer): Line[] {
  const shown = found.slice(0, RECAP_ROWS);
  const title = shown.length < found.length ? `FIRST ${shown.length} OF ${found.length}` : `ALL ${found.length}`;
  return drawTable(
    shown,
    [
      {
        title: `  ${title}`,
        text: ({ severity, label }) => `${SEVERITY_LETTER[severity]} ${label}`,
        style: ({ severity }) => SEVERITY_STYLES[severity],
      },
      { title: 'FROM', text: ({ start }) => (start ? formatClock(start, zone, 0) : '') },
      { title: '', text: (finding) => finding.title, shrinksTo: 10 },
    ],
    out,
  );
}
