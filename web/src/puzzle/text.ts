/** Boards and goals as text for a person to edit. */

import { BLANK, type Board } from "./board";
import type { Goal } from "./goal";
import { FREE } from "./grouping";

const WILDCARD = /[?*]/g;

export function boardText(board: Board, cell: (tile: number) => string = String): string {
  const digits = String(board.tiles.length - 1).length;
  const rows = board.rows().map((row) => row.map((tile) => cell(tile).padStart(digits)).join(" "));
  // One line does not show its shape: four cells could be a square.
  const size = `${board.width}x${board.height}`;
  return board.width === 1 || board.height === 1 ? `${size}: ${rows.join("/")}` : rows.join("\n");
}

export function goalText(goal: Goal): string {
  const several = goal.groups.filter((group) => group === FREE).length > 1;
  return boardText(goal.board, (tile) => (several && goal.groupOf(tile) === FREE ? "?" : String(tile)));
}

/**
 * Writes missing tiles, the blank last, where a goal has several wildcards, and says which it wrote.
 * One wildcard alone is the blank.
 */
export function fillWildcards(text: string): { text: string; filled: readonly number[] } {
  const wildcards = text.match(WILDCARD)?.length ?? 0;
  if (wildcards < 2) return { text, filled: [] };
  const written = text.match(/\b\d+\b/g)?.map(Number) ?? [];
  const missing = new Set(Array.from({ length: written.length + wildcards - 1 }, (_, index) => index + 1)).add(BLANK);
  for (const tile of written) missing.delete(tile);
  // The blank is left over if the text has it as something other than 0.
  const filled = [...missing].slice(0, wildcards);
  const tiles = filled.values();
  return { text: text.replace(WILDCARD, () => String(tiles.next().value)), filled };
}
