import fc from 'fast-check';

/** Seeded and quick, unless `npm run fuzz` asks for more. A run that costs as much as many counts as that many. */
export const runs = (usual, cost = 1) => ({
  seed: 20260509,
  numRuns: Math.max(usual, Math.ceil(Number(process.env.FUZZ_RUNS ?? 0) / cost)),
});

export const klogLine = (
  message,
  { level = 'I', date = '0509', clock = '16:49:05.636100', source = 'server.go:10' } = {},
) => `${level}${date} ${clock}       1 ${source}] ${message}`;

export const linesOf = (...lines) => `${lines.join('\n')}\n`;

export const TRACE = [
  klogLine(
    'Trace[7]: "Update" accept:application/json, */*,audit-id:a1,client:::1,resource:pods,url:/api/v1/namespaces/shop/pods/web-0/status,user-agent:kubelet/v1.29.4 (linux/amd64),verb:PUT (09-May-2024 16:49:04.636) (total time: 1000ms):',
    { source: 'trace.go:236' },
  ),
  'Trace[7]: ---"Conversion done" 16ms (16:49:04.652)',
  'Trace[7]: ["GuaranteedUpdate etcd3" key:/pods/shop/web-0,type:*core.Pod 984ms (16:49:04.652)',
  'Trace[7]:  ---"Txn call completed" 950ms (16:49:05.602)]',
  'Trace[7]: [1.000100001s] [1.000100001s] END',
];

const WORDS = [
  'sync',
  'failed',
  'a=b',
  '"quoted"',
  'back\\slash',
  '|',
  '界',
  'é',
  '🚀',
  '10.0.0.7:443',
  '{x}',
  '%',
  '$',
];
const sentence = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 6 }).map((words) => words.join(' '));

/** The lines of one record, given its header and its clock. */
const record = fc.oneof(
  sentence.map((text) => (header) => [`${header} ${text}`]),
  sentence.map((text) => (header) => [`${header} "Sync failed" err=${JSON.stringify(text)} pod="shop/web-0"`]),
  sentence.map((text) => (header) => [
    `${header} "Failed" err=<`,
    `\t${text}`,
    '\t',
    `\t${text}`,
    ' > key="/minions/n1"',
  ]),
  fc.constant((header) => [`${header} check failed: readyz`, '[-]etcd failed: reason withheld']),
  fc.constant((header) => [
    `${header} "HTTP" verb="GET" URI="/api/v1/nodes/n1" latency="812.5µs" userAgent="k/1" resp=200`,
  ]),
  fc.constant((header) => [
    `${header} giving up`,
    'goroutine 1 [running]:',
    'main.main()',
    '\tmain.go:4 +0x1',
    '',
    'goroutine 2 [idle]:',
  ]),
  fc.constant((_, clock) => [
    `{"level":"warn","ts":"2024-05-09T${clock}Z","caller":"v3/retry.go:62","msg":"retrying"}`,
  ]),
  fc
    .nat()
    .map(
      (id) => (header) =>
        [TRACE[0].replace(/^.*?\]/, header), ...TRACE.slice(1)].map((line) => line.replace('[7]', `[${id}]`)),
    ),
);

/** A klog log of 9 May 2024, as `{ text, time }` for each line. */
export const cleanLog = fc
  .array(fc.tuple(fc.constantFrom(...'IWEF'), record), { minLength: 1, maxLength: 40, size: 'max' })
  .map((records) =>
    [['I', (header) => [`${header} Version: v1.29.4`]], ...records].flatMap(([level, lines], index) => {
      const clock = `16:49:${String(10 + index).padStart(2, '0')}.${100000 + index}`;
      const header = klogLine('', { level, clock }).trimEnd();
      return lines(header, clock).map((text) => ({ text, time: `2024-05-09T${clock}` }));
    }),
  );

/** Places at which to cut a log into chunks, once its length is known. */
export const cutter = fc
  .array(fc.nat(), { maxLength: 12 })
  .map((numbers) => (length) => numbers.map((number) => number % (length + 1)).sort((a, b) => a - b));
