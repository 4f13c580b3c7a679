/** The stages by which people solve a board: row by row, or by a row and a column at a time. */

import { BLANK, cellAt, type Board, type Cell } from "./board";
import type { Goal } from "./goal";
import { FREE, groupsOf, marking, STAGE_NAMES } from "./grouping";

/** The last two rows can only be solved together. */
const LAST_ROWS = 2;
/** Solving a row and a column of a smaller square would leave only three tiles that go round in a ring. */
const LAST_SQUARE = 3;

/** The goal to go on to from a board that has met one with groups. There is none if the board is wholly solved. */
export function nextStage(goal: Goal, board: Board): Goal | undefined {
  const whole = goal.withGrouping("none");
  const larger = goal.groups.includes(FREE) ? stagesBeyond(goal) : [];
  return whole.isMetBy(board) ? undefined : (larger.find((stage) => !stage.isMetBy(board)) ?? whole);
}

/** The stages that add to the tiles that matter now, smallest first. */
function stagesBeyond(goal: Goal): Goal[] {
  const { board } = goal;
  const cells = goal.markedTiles.map((tile) => cellAt(board, goal.homeOf(tile)));
  const hasColumn = cells.filter(({ x }) => x === 0).length >= board.height - (board.find(BLANK).x === 0 ? 1 : 0);
  const layerOf = hasColumn ? ({ x, y }: Cell) => Math.min(x, y) : ({ y }: Cell) => y;
  const layers = hasColumn ? Math.min(board.width, board.height) - LAST_SQUARE : board.height - LAST_ROWS;

  const stages = [];
  for (let last = Math.max(0, ...cells.map(layerOf)); last < layers; last++) {
    const groups = marking(board, (tile, index) => tile !== BLANK && layerOf(cellAt(board, index)) <= last);
    const name = STAGE_NAMES.find((name) => groupsOf(board, name).every((group, index) => group === groups[index]));
    stages.push(goal.withGrouping(name ?? groups));
  }
  return stages.filter((stage) => stage.markedTiles.length > cells.length);
}
