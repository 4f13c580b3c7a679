import type { Board } from "./board";

export const LAYOUTS = ["blank-last", "blank-first", "spiral", "snake"] as const;
export const DEFAULT_LAYOUT = "blank-last";

export type Layout = (typeof LAYOUTS)[number];

export function layoutNamed(name: string): Layout | undefined {
  return LAYOUTS.find((layout) => layout === name);
}

/** The arrangement to reach, and its name if it has one. */
export interface Goal {
  readonly board: Board;
  readonly layout?: Layout;
}

/** Why a board cannot reach its goal. */
export interface Obstacle {
  readonly explanation: string;
  /** Two tiles whose swap makes it solvable, if any do. */
  readonly repair?: readonly [number, number];
}

/** What a game sets out to do. */
export interface Puzzle {
  readonly start: Board;
  readonly goal: Goal;
  readonly obstacle?: Obstacle;
}
