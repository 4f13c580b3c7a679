/** Where a tile goes. */
export type Direction = "U" | "D" | "L" | "R";

/** A sequence of `Direction` letters, which is the API's default notation. */
export type Moves = string;

/** One move in some metric. */
export interface Move {
  /** The tile to press, which is the farthest from the blank of those that slide. */
  readonly tile: number;
  readonly direction: Direction;
  /** How many tiles slide. */
  readonly count: number;
}

export const DIRECTIONS = {
  U: { name: "up", arrow: "↑", dx: 0, dy: -1, opposite: "D" },
  D: { name: "down", arrow: "↓", dx: 0, dy: 1, opposite: "U" },
  L: { name: "left", arrow: "←", dx: -1, dy: 0, opposite: "R" },
  R: { name: "right", arrow: "→", dx: 1, dy: 0, opposite: "L" },
} as const;

export function directions(moves: Moves): Iterable<Direction> {
  return moves as Iterable<Direction>;
}

/** The moves that take `moves` back. */
export function undoing(moves: Moves): Moves {
  return Array.from(directions(moves), (direction) => DIRECTIONS[direction].opposite)
    .reverse()
    .join("");
}

/** The number of moves with which two sequences both begin. */
export function sharedLength(one: Moves, other: Moves): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** The moves from the end of one sequence to the end of another that starts on the same board. */
export function between(from: Moves, to: Moves): Moves {
  const shared = sharedLength(from, to);
  return undoing(from.slice(shared)) + to.slice(shared);
}
