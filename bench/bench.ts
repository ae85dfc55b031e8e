// What every row of the benchmark is given, and what it gives back.

import { isDeepStrictEqual } from 'node:util';
import type { Corpus } from './corpus';
import type { Peer } from './programs';

export interface Bench {
  readonly corpus: Corpus;
  /** Megabytes. */
  readonly sizes: { readonly small: number; readonly main: number; readonly large: number };
  readonly runs: number;
  /** The path of each peer that is installed. */
  readonly peers: Partial<Record<Peer, string>>;
  /** An empty folder that is removed afterwards. */
  readonly home: string;
}

export interface Result {
  readonly measure: string;
  readonly value: number;
  readonly unit: 'ms' | 'ms/MB' | 'MB' | 'bytes';
  /** What the value is divided by. The amount is undefined if that is a peer which is not installed. */
  readonly against?: { readonly name: string; readonly amount: number | undefined };
  /** The most that the ratio may be, or without `against`, the value. */
  readonly limit?: number;
}

export interface Row {
  readonly name: string;
  measure(bench: Bench): Promise<Result[]>;
}

/** By nearest rank. */
export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

export const median = (values: readonly number[]): number => percentile(values, 50);

/** The median of each measurement. They take turns, so that a busy moment falls on all of them. */
export async function medians(
  runs: number,
  measurements: readonly ((() => number | Promise<number>) | undefined)[],
): Promise<(number | undefined)[]> {
  const values = measurements.map((): number[] => []);
  for (let turn = 0; turn < runs; turn++) {
    for (const [index, measure] of measurements.entries()) if (measure) values[index].push(await measure());
  }
  return values.map(median);
}

/** A fast wrong answer is worth nothing, so a disagreement ends the benchmark. */
export function agree(question: string, ours: unknown, theirs: unknown): void {
  if (isDeepStrictEqual(ours, theirs)) return;
  throw new Error(`The answers differ on ${question}: ${JSON.stringify(ours)} against ${JSON.stringify(theirs)}`);
}

export const sizeName = (megabytes: number): string =>
  megabytes < 1000 ? `${megabytes} MB` : `${megabytes / 1000} GB`;
