/** A position as a URL fragment, such as `#size=3x2&board=1,2,3,4,0,5&goal=snake`. */

import type { Board, Size } from "./board";
import { DEFAULT_LAYOUT, type Goal } from "./puzzle";

/** What a fragment says. Its boards stay text, for the daemon to read. */
export interface Link {
  readonly size?: Size;
  readonly board: string;
  /** A layout's name, or a board. */
  readonly goal: string;
}

export function writeLink(board: Board, goal: Goal): string {
  const position = `#size=${board.width}x${board.height}&board=${board.tiles.join()}`;
  return goal.layout === DEFAULT_LAYOUT ? position : `${position}&goal=${goal.layout ?? goal.board.tiles.join()}`;
}

export function readLink(fragment: string): Link | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const board = fields.get("board");
  if (!board) return undefined;
  const sides = /^(\d{1,9})x(\d{1,9})$/.exec(fields.get("size") ?? "");
  return {
    size: sides ? { width: Number(sides[1]), height: Number(sides[2]) } : undefined,
    board,
    goal: fields.get("goal") ?? DEFAULT_LAYOUT,
  };
}
