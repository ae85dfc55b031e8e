import { describe, expect, test } from 'vitest';
import { attribute } from '../../src/analysis/traces/attribution';
import { textWidth } from '../../src/text/width';
import { span, step, traceOf, webhook } from './support';

const partsOf = (trace) => attribute(trace).breakdown.map(({ label, category, ms }) => [label, category, ms]);

describe('storage', () => {
  const patch = traceOf('Patch', 2161.9, [
    span('GuaranteedUpdate etcd3', 0, 2161, [step('Txn call completed', 2149, 2160)]),
    step('Object stored in database', 2150, 2161),
  ]);

  test('a step that repeats the time of a span is not added to it', () => {
    expect(partsOf(patch)).toEqual([
      ['Txn call completed', 'storage', 2149],
      ['rest of GuaranteedUpdate etcd3', 'storage', 12.9],
    ]);
    expect(attribute(patch).bars.at(-1)).toMatchObject({
      ownMs: 0,
      note: 'covers the same time as the etcd span; not added to it',
    });
  });

  test('the verdict gives the figure that the log prints', () => {
    expect(attribute(patch)).toMatchObject({
      headline: '99% in etcd',
      verdict: 'Time went to etcd: 2149ms (99%) in one transaction.',
    });
  });

  test('a span ends where the next step starts, whatever its own number says', () => {
    const trace = traceOf('Update', 1000, [
      span('GuaranteedUpdate etcd3', 0, 1000, [step('Txn call completed', 600, 610)]),
      step('Writing http response done', 350, 1000),
    ]);

    expect(attribute(trace).bars[1]).toMatchObject({ durationMs: 650, isUpperBound: true });
    expect(attribute(trace).verdict).toBe('Time went to etcd: 600ms (60%), and to the response: 350ms (35%).');
  });

  test('a slow Get is a slow read, not a slow client', () => {
    expect(attribute(traceOf('Get', 832.4, [step('About to write a response', 831, 832)])).verdict).toBe(
      'Time went to reading from storage: 831ms (99%), which is usually etcd.',
    );
  });

  test('a storage trace printed by itself is storage time', () => {
    expect(partsOf(traceOf('List etcd3', 686, []))).toEqual([['List etcd3', 'storage', 686]]);
  });
});

describe('a slow webhook is not blamed on etcd', () => {
  const storageMs = (trace) => partsOf(trace).reduce((sum, [, kind, ms]) => sum + (kind === 'storage' ? ms : 0), 0);

  test('when an update lists it beside an equally slow etcd span', () => {
    const trace = traceOf('Patch', 1205, [
      span('GuaranteedUpdate etcd3', 0, 1205, [step('About to Encode', 1203, 1203)]),
      webhook('inject.example.com', 1, 1203, [step('Request completed', 1201, 1203)]),
    ]);

    expect(attribute(trace).verdict).toBe('Time went to webhook inject.example.com: 1202ms (99%).');
    expect(textWidth(attribute(trace).headline)).toBeLessThanOrEqual(15);
    expect(storageMs(trace)).toBe(2);
  });

  test('when it timed out and left no step', () => {
    const trace = traceOf('Update', 10_003, [
      span('GuaranteedUpdate etcd3', 0, 10_003),
      webhook('policy.example.com', 1, 10_002),
    ]);

    expect(attribute(trace).verdict).toBe('Time went to webhook policy.example.com: up to 10002ms (99%).');
  });

  test('when the update is a record of its own, as before 1.26', () => {
    expect(storageMs(traceOf('GuaranteedUpdate etcd3', 1204, [step('Transaction prepared', 1203, 1203)]))).toBe(0);
    expect(storageMs(traceOf('GuaranteedUpdate etcd3', 10_000, []))).toBe(0);
  });

  test('nor is a slow transaction blamed on the webhook that failed open before it', () => {
    const trace = traceOf('Update', 3000, [
      span('GuaranteedUpdate etcd3', 0, 3000, [
        step('About to Encode', 1000, 1000),
        step('Txn call completed', 2000, 3000),
      ]),
      webhook('defaults.example.com', 0, 3000),
    ]);

    expect(partsOf(trace)).toEqual([
      ['Txn call completed', 'storage', 2000],
      ['webhook defaults.example.com', 'webhook', 1000],
    ]);
  });
});

describe('odd traces', () => {
  test('time that no step covers is unattributed', () => {
    expect(attribute(traceOf('Create', 500, []))).toMatchObject({
      headline: 'cause unknown',
      verdict: 'The trace does not say where 500ms (100%) went.',
    });
  });

  test('an incomplete trace says so', () => {
    expect(attribute({ ...traceOf('Create', 900, []), complete: false }).verdict).toBe(
      'The trace is incomplete and does not say where 900ms (100%) went.',
    );
  });

  test('without clocks, steps are laid end to end', () => {
    const trace = traceOf('List', 1000, [
      step('Listing from storage done', 600),
      step('Writing http response done', 300),
    ]);

    expect(attribute(trace).bars.map(({ startMs, ownMs }) => [startMs, ownMs])).toEqual([
      [0, 100],
      [0, 600],
      [600, 300],
    ]);
  });

  test('at -v=4, negative steps count for nothing and fast spans stay short', () => {
    const trace = traceOf('Patch', 1000, [
      span('GuaranteedUpdate etcd3', 0, 1000, [step('Txn call completed', 3, 3)]),
      step('About to apply patch', -3, 0),
      step('Object stored in database', 3, 3),
      step('Writing http response done', 997, 1000),
    ]);

    expect(partsOf(trace)).toEqual([
      ['Writing http response done', 'response', 997],
      ['Txn call completed', 'storage', 3],
    ]);
  });
});
