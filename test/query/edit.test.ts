import { expect, test } from 'vitest';
import { HOUR } from '../../src/model/time';
import * as edit from '../../src/query/edit';
import { quote } from '../../src/query/syntax/query';
import { storeOfEvents } from '../support/events';
import { rowsOf, select } from '../support/search';

const at = (text) => Date.parse(`2026-05-${text}Z`) * 1000;

test.each([
  ['', 'resource:pods'],
  ['a  "b c"', 'a  "b c" resource:pods'],
  ['a | b', '(a | b) resource:pods'],
  ['a | List(x', '(a | List(x ) resource:pods'],
  ['res:lease x', 'res:lease,pods x'],
  ['a resource:po,leases b', 'a resource:leases b'],
  ['a resource:pods b', 'a b'],
  ['-resource:pods', ''],
  ['resource:p*', 'resource:p* -resource:pods'],
])('toggling pods in "%s" gives "%s"', (text, expected) => {
  expect(edit.toggleValue(text, 'resource', 'pods')).toBe(expected);
});

test('toggling a severity spells out a comparison', () => {
  expect(edit.toggleValue('severity>=warning', 'severity', 'error')).toBe('severity:warning,fatal');
  expect(edit.toggleValue('severity>=error', 'severity', 'info')).toBe('severity:error,fatal,info');
});

test.each([
  ['x', 'x -source:a.go'],
  ['x !src:b.go', 'x !src:b.go,a.go'],
  ['x -source:a.go', 'x'],
  ['source:a.go,b.go', 'source:b.go -source:a.go'],
  ['source:*.go', 'source:*.go -source:a.go'],
])('excluding a.go in "%s" gives "%s"', (text, expected) => {
  expect(edit.excludeValue(text, 'source', 'a.go')).toBe(expected);
});

test("only a pane's own top-level terms are replaced or cleared", () => {
  const text = 'src:b.go x -source:c.go (source:d.go | y)';

  expect(edit.onlyValue(text, 'source', 'a.go')).toBe('source:a.go x (source:d.go | y)');
  expect(edit.withoutFacet(text, 'source')).toBe('x (source:d.go | y)');
});

test.each(['source', 'resource', 'input'])(
  'each %s in its pane selects exactly the events that it counted',
  (facet) => {
    const values = [
      'po',
      'pods',
      'pod',
      'Pods',
      'a',
      'a.go',
      'a.go:1',
      'a*',
      'a,b',
      'a "b" \\',
      '(a)|',
      '>a',
      'a/',
      '界',
    ];
    const store = storeOfEvents(values.map((value) => ({ [facet]: value, line: 1 })));

    for (const [row, value] of values.entries()) {
      const text = edit.toggleValue('', facet, value);
      const { rows, facets } = select(store, text);

      expect([...rows]).toEqual([row]);
      expect(facets[facet].filter(({ state }) => state)).toEqual([{ value, count: 1, state: 'included' }]);
      expect(edit.toggleValue(text, facet, value)).toBe('');
    }
  },
);

test('the lowest severity goes round', () => {
  const once = edit.cycleSeverity('x');
  const twice = edit.cycleSeverity(once);

  expect([once, twice, edit.cycleSeverity(twice)]).toEqual(['x severity>=warning', 'x severity>=error', 'x']);
  expect(edit.cycleSeverity('-sev:info x')).toBe('severity>=error x');
});

test('including traces widens only the severity filter', () => {
  expect(edit.includeTraces('x sev>=W -level:E y')).toBe('x (sev>=W | is:trace) (-level:E | is:trace) y');
});

test('a bound is exact, and has a date only if the log has more than one', () => {
  const oneDay = storeOfEvents([{ time: at('09T16:49:00') }, { time: at('09T20:00:00') }]);

  expect(edit.setBound('since:1:00 x', 'since', at('09T16:49:30.250'), oneDay)).toBe('since:16:49:30.25 x');
  expect(edit.setBound('x', 'until', at('09T16:49:30.250'), oneDay)).toBe('x until:16:49:30.250000');
  expect(edit.timeTerm('until', at('09T16:49:30') - 1, oneDay)).toBe('until:16:49:29');
  expect(edit.timeTerm('since', at('09T16:50:00'), oneDay)).toBe('since:16:50:00');
  oneDay.zone = 5 * HOUR;
  expect(edit.timeTerm('since', at('09T16:50:00'), oneDay)).toBe('since:2026-05-09T16:50:00Z');
});

test('the window is what the top-level bounds leave', () => {
  const store = storeOfEvents([{ time: at('09T16:49:00') }, { time: at('09T17:00:00') }]);
  const text = 'since:16:50 since:-5m x until:16:58 (until:16:51 | y)';

  expect(edit.windowOf(text, store)).toEqual({ since: at('09T16:55:00'), until: at('09T16:59:00') - 1 });
  expect(edit.windowOf('x', store)).toEqual({});
  expect(edit.withoutWindow(text)).toBe('x (until:16:51 | y)');
});

test('an added term keeps its own meaning and that of the query', () => {
  const store = storeOfEvents([{ text: '/healthz say "a/ b" \\' }, { text: '/healthz' }]);

  expect(edit.addTerm('a | b', 'c | d')).toBe('(a | b) (c | d)');
  expect(rowsOf(store, edit.addTerm('/healthz', quote('"a/ b" \\')))).toEqual([0]);
  expect(edit.fieldTerm('agent', 'curl/8 (x)')).toBe('agent:"curl/8 (x)"');
});
