/** One of the two 3x3 boards that need 31 moves, the most that any does. */
export const HARDEST = "#size=3x3&board=8,6,7,2,5,4,3,0,1";
export const HARDEST_BOARD = "8 6 7/2 5 4/3 0 1";
export const SOLVED = "1 2 3/4 5 6/7 8 0";

/** Its one optimal solution is ULL, which is two clicks. */
export const NEAR = "#size=3x3&board=1,2,3,0,5,6,4,7,8";
export const NEAR_BOARD = "1 2 3/0 5 6/4 7 8";

/** Ten moves that are legal on the hardest board, and where they lead. */
export const TEN_MOVES = "DDLUURRDDL";
export const AFTER_TEN = "7 0 4/8 6 1/2 3 5";

function square(side: number, tile: (index: number) => number): string {
  return `#size=${side}x${side}&board=${Array.from({ length: side * side }, (_, index) => tile(index)).join()}`;
}

export function solved(side: number): string {
  return square(side, (index) => (index + 1) % (side * side));
}

/** The goal turned half a turn, which is far beyond any proof. */
export function turned(side: number): string {
  return square(side, (index) => (side * side - index) % (side * side));
}
