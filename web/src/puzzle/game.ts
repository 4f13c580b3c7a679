import type { Board } from "./board";
import type { Goal } from "./goal";
import { undoing, type Moves } from "./moves";

/** What a game sets out to do. */
export interface Puzzle {
  readonly start: Board;
  readonly goal: Goal;
}

export function newGameId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join();
}

/**
 * A puzzle, a line of moves, and a place in that line. The moves beyond the place are those that were
 * undone, or a solution that waits to be played. A game never changes: each step makes a new value
 * with the same id.
 */
export class Game {
  private constructor(
    readonly id: string,
    readonly puzzle: Puzzle,
    readonly line: Moves,
    readonly place: number,
    readonly board: Board,
  ) {}

  static begin(puzzle: Puzzle, id = newGameId()): Game {
    return new Game(id, puzzle, "", 0, puzzle.start);
  }

  get played(): Moves {
    return this.line.slice(0, this.place);
  }

  get ahead(): Moves {
    return this.line.slice(this.place);
  }

  get solved(): boolean {
    return this.puzzle.goal.isMetBy(this.board);
  }

  /** Whether any of the moves ahead ends on the goal. It makes a board for each, so it suits only a few. */
  reachesGoalAhead(): boolean {
    return Array.from(this.ahead).some((_, index) => this.at(this.place + index + 1).solved);
  }

  /** Goes to a place in the line, or to the nearest that there is. */
  at(wanted: number): Game {
    const place = Math.min(Math.max(wanted, 0), this.line.length);
    if (place === this.place) return this;
    const moves = place > this.place ? this.line.slice(this.place, place) : undoing(this.line.slice(place, this.place));
    return new Game(this.id, this.puzzle, this.line, place, this.board.after(moves));
  }

  /** Puts other moves ahead, all of which must be legal. */
  planning(moves: Moves): Game {
    return new Game(this.id, this.puzzle, this.played + moves, this.place, this.board);
  }

  /** Makes legal moves. If they are the next in the line, the rest of it stays. */
  playing(moves: Moves): Game {
    return (this.line.startsWith(moves, this.place) ? this : this.planning(moves)).at(this.place + moves.length);
  }

  /** The same game under another id. */
  copy(): Game {
    return new Game(newGameId(), this.puzzle, this.line, this.place, this.board);
  }
}
