import { expect, test } from 'vitest';
import { NO_FIELDS } from '../../src/model/fields';
import { complete } from '../../src/query/complete';
import { storeOfEvents } from '../support/events';

const store = storeOfEvents(
  [
    { resource: 'pods', input: 'my file.log', text: 'shop' },
    { resource: 'leases', status: 504, text: 'kube-system' },
    { resource: 'limitranges', text: 'kube-public' },
  ],
  (text) => ({ message: text, fields: NO_FIELDS, namespace: text }),
);

test.each([
  ['x -re^', ['x -resource:']],
  ['(s^', ['(severity:', '(source:', '(status:', '(since:']],
  ['dur^', ['duration>']],
  ['res:l^ x', ['res:leases x', 'res:limitranges x']],
  ['res:leases,P^', ['res:leases,pods']],
  ['sev>=w^', ['sev>=warning']],
  ['is:l^', ['is:long-running']],
  ['status:^', ['status:504']],
  ['ns:kube-^', ['ns:kube-public', 'ns:kube-system']],
  ['input:m^', ['input:"my file.log"']],
  ['"a re^', []],
  ['webh^', []],
])('%s completes to %j', (typed, expected) => {
  const text = typed.replace('^', '');
  const { start, end, candidates } = complete(text, typed.indexOf('^'), store);

  expect(candidates.map((candidate) => text.slice(0, start) + candidate + text.slice(end))).toEqual(expected);
});
