import { PROGRAM } from '../../test/support/installed';
import { agree, medians, sizeName, type Bench, type Result, type Row } from '../bench';
import { EVENT_STARTS, FORMS, type Form } from '../forms';
import { run, warm } from '../programs';

const FORM_NAMES: Record<Form, string> = { plain: 'plain', cri: 'CRI-wrapped', json: 'JSON' };

/** The format's own table, which lnav counts faster than `all_logs`. */
const COUNT_BY_LEVEL = ';SELECT log_level, count(*) AS n FROM glog_log GROUP BY log_level';

/** A timed `summary --json`, whose count is checked against ripgrep's count of first lines. */
function summarizer(bench: Bench, megabytes: number, form: Form, onAnswer?: (summary) => void): () => number {
  const file = warm(bench.corpus.file(megabytes, form));
  const expected = bench.peers.rg && Number(run(bench.peers.rg, ['-c', EVENT_STARTS[form].source, file], bench).output);
  return () => {
    const { ms, output } = run(process.execPath, [PROGRAM, 'summary', '--json', file], bench);
    if (expected !== undefined) agree(`the events in ${file}`, JSON.parse(output).events, expected);
    onAnswer?.(JSON.parse(output));
    return ms;
  };
}

export const summaryRow: Row = {
  name: 'summary',
  async measure(bench) {
    const { lnav } = bench.peers;
    let ours;
    const summarize = summarizer(bench, bench.sizes.main, 'plain', ({ severity }) => (ours = severity));
    const countWithLnav = (): number => {
      const args = ['-n', '-c', COUNT_BY_LEVEL, '-c', ':write-json-to -', bench.corpus.file(bench.sizes.main)];
      const { ms, output } = run(lnav, args, bench);
      const counts = Object.fromEntries(JSON.parse(output).map((level) => [level.log_level, level.n]));
      agree('the events by level', ours, { info: 0, warning: 0, error: 0, fatal: 0, ...counts });
      return ms;
    };
    const [value, amount] = await medians(bench.runs, [summarize, lnav && countWithLnav]);
    return [{ measure: '`summary --json`', value, unit: 'ms', against: { name: 'lnav', amount }, limit: 0.5 }];
  },
};

export const formsRow: Row = {
  name: 'forms',
  async measure(bench) {
    const results: Result[] = [];
    for (const megabytes of new Set(Object.values(bench.sizes))) {
      const runs = megabytes > bench.sizes.main ? 1 : bench.runs;
      const [plain, ...others] = await medians(
        runs,
        FORMS.map((form) => summarizer(bench, megabytes, form)),
      );
      results.push(
        ...others.map((ms, index): Result => ({
          measure: `\`summary --json\`, ${FORM_NAMES[FORMS[index + 1]]}, ${sizeName(megabytes)}`,
          value: ms / megabytes,
          unit: 'ms/MB',
          against: { name: 'plain', amount: plain / megabytes },
          limit: 2,
        })),
      );
    }
    return results;
  },
};

export const growthRow: Row = {
  name: 'growth',
  async measure(bench) {
    // Start-up flatters the smaller pair, so the larger one is measured too.
    const results: Result[] = [];
    for (const megabytes of new Set([bench.sizes.main, bench.sizes.large])) {
      const pair = [megabytes, megabytes / 10].map((size) => summarizer(bench, size, 'plain'));
      const [value, amount] = await medians(Math.min(3, bench.runs), pair);
      const against = { name: sizeName(megabytes / 10), amount };
      results.push({
        measure: `Growth: \`summary --json\`, ${sizeName(megabytes)}`,
        value,
        unit: 'ms',
        against,
        limit: 11,
      });
    }
    return results;
  },
};
