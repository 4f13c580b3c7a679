/** Groups of interchangeable tiles. A group is a number, and each cell of a goal has one. */

import { BLANK, cellAt, type Board, type Cell } from "./board";

/** The group of the tiles that do not matter. */
export const FREE = 0;

/** The API's groupings. Each also gives the blank's cell a group of its own. */
const PATTERNS = {
  rows: ({ y }) => y,
  fringe: ({ x, y }) => Math.min(x, y),
  "split-fringe": ({ x, y }) => 2 * Math.min(x, y) + (x < y ? 1 : 0),
  diagonals: ({ x, y }) => x + y,
  checkerboard: ({ x, y }) => (x + y) % 2,
} satisfies Record<string, (cell: Cell) => number>;

/** The usual first steps of a solution, as the cells whose tiles matter. */
const STAGES = {
  "first-row": ({ y }) => y === 0,
  "first-row-and-column": ({ x, y }) => x === 0 || y === 0,
  "first-two-rows": ({ y }) => y < 2,
} satisfies Record<string, (cell: Cell) => boolean>;

type Pattern = keyof typeof PATTERNS;
type Stage = keyof typeof STAGES;

export type GroupingName = "none" | Pattern | Stage;
/** A name, or the group of each cell. */
export type Grouping = GroupingName | readonly number[];

export const PATTERN_NAMES = Object.keys(PATTERNS) as Pattern[];
export const STAGE_NAMES = Object.keys(STAGES) as Stage[];
export const GROUPING_NAMES: readonly GroupingName[] = ["none", ...PATTERN_NAMES, ...STAGE_NAMES];

/** The group of each cell of a goal. */
export function groupsOf(goal: Board, grouping: Grouping): readonly number[] {
  if (typeof grouping !== "string") return grouping;
  if (grouping === "none") return marking(goal, () => true);
  if (isStage(grouping)) return marking(goal, (tile, index) => tile !== BLANK && STAGES[grouping](cellAt(goal, index)));
  return goal.tiles.map((tile, index) => (tile === BLANK ? 1 : 2 + PATTERNS[grouping](cellAt(goal, index))));
}

/** The groups with which some tiles must reach their own cells, and the rest are free. */
export function marking(goal: Board, matters: (tile: number, index: number) => boolean): number[] {
  return goal.tiles.map((tile, index) => (matters(tile, index) ? index + 1 : FREE));
}

export function isPattern(grouping: Grouping): grouping is Pattern {
  return typeof grouping === "string" && grouping in PATTERNS;
}

function isStage(name: GroupingName): name is Stage {
  return name in STAGES;
}
