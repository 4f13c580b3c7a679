import { countMoves, type Metric } from "./metric";
import type { Moves } from "./moves";

/** What is known of the distance from a position to the goal, in its puzzle's metric. */
export interface Bounds {
  /** That of the best solution. */
  readonly length: number;
  /** No solution is shorter than this. */
  readonly lowerBound: number;
}

export interface Solution extends Bounds {
  readonly moves: Moves;
}

export function solutionOf(moves: Moves, metric: Metric, lowerBound = 0): Solution {
  return { moves, length: countMoves(moves, metric), lowerBound };
}

export function isOptimal({ length, lowerBound }: Bounds): boolean {
  return length === lowerBound;
}

/** The shorter of two solutions of one position, or on a tie the first, with the higher of their lower bounds. */
export function bestOf<T extends Bounds>(one: T, other: T): T {
  return { ...(other.length < one.length ? other : one), lowerBound: Math.max(one.lowerBound, other.lowerBound) };
}
