import { expect, test } from 'vitest';
import { explore, logFile } from '../support/explorer';

const LOG = `I0301 10:00:02.000000       1 trace.go:236] Trace[1]: "Get" audit-id:a1,resource:leases,url:/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/scheduler,user-agent:kube-scheduler/v1.28.0 (linux/amd64),verb:GET (01-Mar-2026 10:00:01.400) (total time: 600ms):
Trace[1]: ---"About to write a response" 600ms (10:00:02.000)
Trace[1]: [600ms] [600ms] END
I0301 10:00:02.000100       1 trace.go:236] Trace[2]: "Patch" audit-id:a2,resource:pods,url:/api/v1/namespaces/shop/pods/web/status,user-agent:kubelet/v1.28.0,verb:PATCH (01-Mar-2026 10:00:00.000) (total time: 2000ms):
Trace[2]: ["GuaranteedUpdate etcd3" audit-id:a2,key:/pods/shop/web,type:*core.Pod,resource:pods 2000ms (10:00:00.000)
Trace[2]:  ---"Txn call completed" 1900ms (10:00:01.990)]
Trace[2]: ---"Object stored in database" 1950ms (10:00:01.995)
Trace[2]: [2s] [2s] END
E0301 10:00:03.000000       1 wrap.go:54] "timeout or abort while handling" auditID="a2" reason="too slow"
I0301 10:00:09.000000       1 trace.go:236] Trace[3]: "List" audit-id:a3,resource:secrets,url:/api/v1/secrets,verb:LIST (01-Mar-2026 10:00:08.000) (total time: 1000ms):
`;

const open = (options = {}) => explore(logFile(LOG), options);

test('a trace is one row that says what it was and where its time went', async () => {
  expect((await open()).screen()).toMatch(/10:00:02\.000 I +2\.00s Patch +pods\/web\/status +\d+% in etcd/);
});

test('s and Enter, arriving together, open the slowest trace on its largest step', async () => {
  const { press, cursorLine } = await open();

  const screen = await press('s<enter>');

  expect(screen).toContain('Trace[2]  Patch  2.00s  slowest of 3');
  expect(screen).toContain('PATCH /api/v1/namespaces/shop/pods/web/status');
  expect(screen).toContain('by kubelet/v1.28.0');
  expect(cursorLine()).toMatch(/Txn call completed +1900 \| +#{30,}/);
});

test('a step that repeats the time of a span is drawn faint, with the reason', async () => {
  const screen = await (await open()).press('s<enter>');

  expect(screen).toMatch(/Object stored in database +1950 \| *\.{30,}/);
  expect(screen).toContain('not added');
});

test('a trace in flight can be opened, and Esc retraces the way', async () => {
  const { press } = await open();

  expect(await press('s<enter>jjj<enter>')).toContain('Trace[1]');
  expect(await press('<escape>')).toContain('Trace[2]');
  expect(await press('<escape>')).toContain('slowest  3 traces');
});

test('t goes through the traces in the order of the list that was left', async () => {
  expect(await (await open()).press('s<enter>t')).toContain('Trace[3]');
  expect(await (await open()).press('g<enter>t')).toContain('Trace[2]');
});

test('a cut-off trace is shown as incomplete', async () => {
  const { screen, press } = await open();

  expect(screen()).toMatch(/List +secrets +incomplete/);
  expect(await press('G<enter>')).toContain('This trace is incomplete');
});

test('* lists everything with the audit id, and Esc returns to the trace and the old filter', async () => {
  const { press, query } = await open({ query: 'is:trace' });

  const screen = await press('s<enter>*');
  expect(screen).toContain('2 of 4');
  expect(screen).toContain('timeout or abort');

  expect(await press('<escape>')).toContain('Trace[2]');
  expect(query()).toBe('is:trace');
});

test('another event opens to its message and fields, and r shows the text of the log', async () => {
  const { press } = await open();

  expect(await press('e<enter>')).toMatch(/reason +too slow/);
  expect(await press('r')).toContain('E0301 10:00:03.000000       1 wrap.go:54]');
});

test('a tall screen previews a trace as a waterfall, and another event as its fields', async () => {
  const { press } = await open({ columns: 160, rows: 45 });

  expect(await press('gj')).toMatch(/^ +Txn call completed +1900 \| +#+/m);
  expect(await press('j')).toMatch(/^ +auditID +a2\n +reason +too slow$/m);
});

test('the preview shows a match that the row has no room for', async () => {
  expect(await (await open()).press('/amd64<enter>')).toMatch(/match: .*linux\/amd64/);
});
