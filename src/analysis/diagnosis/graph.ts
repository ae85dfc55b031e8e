// Questions to the graph of conditions.

import { GRAPH } from '../knowledge';
import type { Condition, Edge } from '../knowledge/schema';

/** A way from a cause to an effect: one edge, or a chain of edges of one scope. */
export interface Path extends Omit<Edge, 'effect'> {
  readonly cause: string;
}

const pathsByEffect = new Map<string, Path[]>();

/** The shortest way from each condition and in each scope. */
export function pathsTo(effect: string): readonly Path[] {
  if (pathsByEffect.has(effect)) return pathsByEffect.get(effect)!;
  const edgesTo = (end: string): Path[] =>
    Object.entries(GRAPH).flatMap(([cause, { causes = [] }]) =>
      causes.filter((edge) => edge.effect === end).map((edge) => ({ ...edge, cause })),
    );
  const paths = edgesTo(effect);
  // The list grows as it is read, by one edge at a time.
  for (const path of paths) {
    for (const { cause, scope, because, seldom } of path.scope === 'same-process' ? [] : edgesTo(path.cause)) {
      if (scope !== path.scope || seldom || paths.some((known) => known.cause === cause && known.scope === scope))
        continue;
      paths.push({ cause, scope, because: `${because}, and ${path.because}` });
    }
  }
  pathsByEffect.set(effect, paths);
  return paths;
}

const depths = new Map<string, number>();

/** The length of the longest chain of effects that can follow from a condition. */
export function depthOf(condition = ''): number {
  if (!depths.has(condition)) {
    const chains = (GRAPH[condition]?.causes ?? []).map(({ effect, seldom }) => (seldom ? 1 : 1 + depthOf(effect)));
    depths.set(condition, Math.max(0, ...chains));
  }
  return depths.get(condition)!;
}

/** What a condition affects. Trouble with no place in the graph has no extent. */
export function extentOf(condition = ''): Condition['extent'] | undefined {
  return GRAPH[condition]?.extent;
}

/** The conditions of which this one is a sign. */
export function shownBy(sign: string): string[] {
  return Object.keys(GRAPH).filter((condition) => GRAPH[condition]!.signs?.includes(sign));
}
