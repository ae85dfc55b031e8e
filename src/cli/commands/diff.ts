import { diffLogs, type Coverage, type Diff, type PatternChange } from '../../analysis/diff';
import { timeJson } from '../../export/json';
import { UserError } from '../../model/errors';
import { SEVERITY_LETTER } from '../../model/severity';
import { withoutWindow } from '../../query/edit';
import { formatDuration } from '../../text/duration';
import { formatCount, plural } from '../../text/numbers';
import { span, type Line } from '../../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES } from '../../text/styles';
import { truncate, wrap } from '../../text/width';
import { EXIT, type Command } from '../command';
import type { Printer } from '../printer';
import { baselineOptions, readSlice } from '../reading';
import { drawFact } from '../table';

export const diff: Command = {
  name: 'diff',
  operands: 'BASELINE INPUT...',
  description: 'show the messages that are new, gone or much more frequent',
  flags: ['json', 'wide'],
  examples: [
    ['What is new since a good run?', 'kloupe diff good.log bad.log'],
    ['The same in the explorer', 'kloupe bad.log --baseline good.log'],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const [baselinePath, ...inputs] = options.operands;
    if (baselinePath === undefined || inputs.length === 0) {
      throw new UserError('diff needs two logs, the good one first: kloupe diff BASELINE INPUT.');
    }
    const baseline = await readSlice(invocation, baselineOptions(baselinePath, inputs), withoutWindow(options.query));
    const current = await readSlice(invocation, { inputs });
    const result = out.progress.run('Comparing', diffLogs(baseline, current));
    // The two often have the same name in different folders.
    const titles = [baselinePath, inputs.length === 1 ? inputs[0]! : current.load.title] as const;
    await (options.has('json') ? out.json(toJson(result)) : out.lines(drawDiff(result, titles, out)));
    return EXIT.done;
  },
};

function toJson({ added, removed, changed, coverage, slowRequests, remarks }: Diff): object {
  const list = (changes: readonly PatternChange[]): object[] =>
    changes.map(({ id, pattern, severity, count, baselineCount }) => ({ id, pattern, severity, count, baselineCount }));
  const side = (covered: Coverage): object => ({
    ...covered,
    first: timeJson(covered.first),
    last: timeJson(covered.last),
  });
  return {
    added: list(added),
    removed: list(removed),
    changed: list(changed),
    coverage: { baseline: side(coverage.baseline), current: side(coverage.current), comparable: coverage.comparable },
    slowRequests,
    remarks,
  };
}

function drawDiff(
  { added, removed, changed, coverage, remarks }: Diff,
  titles: readonly [string, string],
  out: Printer,
): Line[] {
  const describe = (title: string, { events, durationMs, version }: Coverage): string =>
    `${title === '-' ? 'stdin' : title}: ${plural(events, 'event')} over ${formatDuration(durationMs)}${version ? `, ${version}` : ''}`;
  const tables = [
    ...drawChanges('NEW', added, out),
    ...drawChanges('MUCH MORE FREQUENT', changed, out),
    ...drawChanges('GONE', removed, out),
  ];
  return [
    ...drawFact('Baseline', describe(titles[0], coverage.baseline), out),
    ...drawFact('Now', describe(titles[1], coverage.current), out),
    ...remarks.flatMap((remark) => drawFact('Note', remark, out)),
    ...(tables.length > 0 ? tables : [[], [span('No message is new, gone or much more frequent.', HEADING)]]),
  ];
}

function drawChanges(title: string, changes: readonly PatternChange[], out: Printer): Line[] {
  if (changes.length === 0) return [];
  const digits = changes.reduce(
    (most, change) => Math.max(most, formatCount(Math.max(change.count, change.baselineCount)).length),
    3,
  );
  const prefix = (was: string, now: string, letter: string): string =>
    `${was.padStart(digits)}  ${now.padStart(digits)}  ${letter} `;
  const room = out.cutWidth - prefix('', '', ' ').length;
  const rows = changes.flatMap(({ baselineCount, count, severity, pattern, isNoise }) => {
    const text = out.show(pattern);
    // The cause of an error is at the end of its message.
    const parts = severity === 'info' || isNoise ? [truncate(text, room, out.glyphs.ellipsis)] : wrap(text, room);
    return parts.map((part, index) => [
      span(
        index === 0
          ? prefix(formatCount(baselineCount), formatCount(count), SEVERITY_LETTER[severity])
          : prefix('', '', ' '),
      ),
      span(part, isNoise ? QUIET : SEVERITY_STYLES[severity]),
    ]);
  });
  return [[], [span(prefix('WAS', 'NOW', ' ') + title, HEADING)], ...rows];
}
