/** The forms in which a caller gives boards, goals and moves. */

import type { Click, Grouping, Layout, Move, Scramble } from "./generated/types/results.js";

/** A number for each cell: row by row in one array, or an array of rows. Any of these may be a typed array. */
export type Grid = ArrayLike<number> | readonly ArrayLike<number>[];

/** Text such as "1 2 3/4 5 6/7 8 0", rows, a flat array that is square, or tiles with their size. The blank is 0. */
export type BoardLike = string | Grid | { width: number; height: number; tiles: ArrayLike<number> } | Scramble;

/** A goal whose tiles are interchangeable within groups. It takes `groups` or `grouping`. */
export interface Goal {
  /** Any board, or the name of a layout. The default is "blank-last". */
  board?: Layout | (string & {}) | Exclude<BoardLike, string | Scramble>;
  /** A number for each cell, or in text a letter. A tile may end in any cell that has the same as its own. */
  groups?: string | Grid;
  /** Groups by name, each of which leaves the blank's cell a group of its own. */
  grouping?: Grouping;
}

/** The name of a layout, any board of the same shape, or either with groups. */
export type GoalLike = NonNullable<Goal["board"]> | Goal;

/** Text such as "RRUL", a `Move`, or an array of directions, tile numbers or `Move`s. A `Click` is a multi-tile move. */
export type Moves = string | Move | Click | readonly (string | number | Move | Click)[];
