/** One of the two 3x3 boards that are 31 moves from their goal. */
export const HARDEST = "8 6 7/2 5 4/3 0 1";
/** It has one optimal solution in each metric, as has each board that is a move from it. */
export const EASY = "4 1 3/7 2 6/0 5 8";
export const UNSOLVABLE = "2 1 3/4 5 6/7 8 0";
/** An 8x8 board, turned by half, which nothing proves. */
export const HOPELESS = Array.from({ length: 64 }, (_, cell) => cell && 64 - cell);
