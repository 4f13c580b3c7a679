import type { Board } from "./board";
import type { Goal } from "./goal";
import { countMoves, placeAfter, type Metric } from "./metric";
import { undoing, type Move, type Moves } from "./moves";
import { solutionOf, type Solution } from "./solution";

/** What a game sets out to do. */
export interface Puzzle {
  readonly start: Board;
  readonly goal: Goal;
  readonly metric: Metric;
}

/** The end of a game's line, where that is a solution which the player was given. */
export interface GivenSolution extends Solution {
  /** The place that it begins at. Its length and bound count from there. */
  readonly from: number;
  /** The number of moves before that place. */
  readonly movesBefore: number;
  /** The place at which the player's own moves end. It is before `from` if they followed an earlier solution. */
  readonly ownEnd: number;
}

/** What the line alone does not say of its solution. */
export type SolutionFacts = Pick<GivenSolution, "from" | "ownEnd" | "lowerBound">;

interface Line {
  readonly moves: Moves;
  readonly length: number;
  readonly solution?: GivenSolution;
}

export function newGameId(): string {
  return crypto.getRandomValues(new BigUint64Array(1)).join();
}

/**
 * A puzzle, a line of moves, and a place in that line. The moves beyond the place are those that were
 * undone, or a solution that waits to be played. A game never changes: each step makes a new value
 * with the same id.
 *
 * A place counts tiles. A count or a length is in the puzzle's metric.
 */
export class Game {
  readonly #line: Line;

  private constructor(
    readonly id: string,
    readonly puzzle: Puzzle,
    line: Line,
    readonly place: number,
    /** The number of moves up to the place. */
    readonly count: number,
    readonly board: Board,
  ) {
    this.#line = line;
  }

  static begin(puzzle: Puzzle, id = newGameId()): Game {
    return new Game(id, puzzle, { moves: "", length: 0 }, 0, 0, puzzle.start);
  }

  get line(): Moves {
    return this.#line.moves;
  }

  /** The number of moves in the line. */
  get length(): number {
    return this.#line.length;
  }

  get solution(): GivenSolution | undefined {
    return this.#line.solution;
  }

  get played(): Moves {
    return this.line.slice(0, this.place);
  }

  /** What has been played, up to where a given solution took over. */
  get ownMoves(): Moves {
    return this.played.slice(0, this.solution?.ownEnd);
  }

  get ahead(): Moves {
    return this.line.slice(this.place);
  }

  get nextMove(): Move | undefined {
    return this.board.firstMove(this.ahead, this.puzzle.metric);
  }

  /** The puzzle of solving the present position. */
  get remainder(): Puzzle {
    return { ...this.puzzle, start: this.board };
  }

  get solved(): boolean {
    return this.puzzle.goal.isMetBy(this.board);
  }

  /** Whether any of the moves ahead ends on the goal. It makes a board for each, so it suits only a few. */
  reachesGoalAhead(): boolean {
    return Array.from(this.ahead).some((_, index) => this.at(this.place + index + 1).solved);
  }

  /** Whether the two differ in nothing but their places and ids. */
  hasLineOf(other: Game): boolean {
    return this.#line === other.#line;
  }

  /** Goes to a place in the line, or to the nearest that there is. */
  at(wanted: number): Game {
    const place = Math.min(Math.max(wanted, 0), this.line.length);
    if (place === this.place) return this;
    const from = Math.min(place, this.place);
    const to = Math.max(place, this.place);
    const passed = this.line.slice(from, to);
    const board = this.board.after(place > this.place ? passed : undoing(passed));
    const count = this.count + Math.sign(place - this.place) * countMoves(this.line, this.puzzle.metric, from, to);
    return new Game(this.id, this.puzzle, this.#line, place, count, board);
  }

  /** Goes to the end of the line's first so many moves. */
  atCount(count: number): Game {
    return this.at(placeAfter(this.line, this.puzzle.metric, 0, count));
  }

  /** Goes some moves along the line, or back if they are negative. */
  stepping(moves: number): Game {
    return this.at(placeAfter(this.line, this.puzzle.metric, this.place, moves));
  }

  /** Puts other moves ahead, all of which must be legal. */
  planning(ahead: Moves): Game {
    const moves = this.played + ahead;
    return this.#withLine({ moves, length: this.count + countMoves(moves, this.puzzle.metric, this.place) });
  }

  /** Puts a solution of the present position ahead. */
  solving({ moves, lowerBound }: Pick<Solution, "moves" | "lowerBound">): Game {
    return this.planning(moves).solvedFrom({ from: this.place, ownEnd: this.ownMoves.length, lowerBound });
  }

  /** Takes the end of the line, which must reach the goal, as a given solution. */
  solvedFrom({ from, ownEnd, lowerBound }: SolutionFacts): Game {
    const { metric } = this.puzzle;
    const movesBefore = countMoves(this.line, metric, 0, from);
    const solution = { ...solutionOf(this.line.slice(from), metric, lowerBound), from, ownEnd, movesBefore };
    return this.#withLine({ ...this.#line, solution });
  }

  /** Makes legal moves. If they are the next in the line, the rest of it stays. */
  playing(moves: Moves): Game {
    return (this.line.startsWith(moves, this.place) ? this : this.planning(moves)).at(this.place + moves.length);
  }

  /** The same game in another metric, in which nothing is proven of its solution. */
  counting(metric: Metric): Game {
    const { line, place, solution } = this;
    const game = Game.begin({ ...this.puzzle, metric }, this.id).planning(line);
    return (solution ? game.solvedFrom({ ...solution, lowerBound: 0 }) : game).at(place);
  }

  /** The same game under another id. */
  copy(): Game {
    return new Game(newGameId(), this.puzzle, this.#line, this.place, this.count, this.board);
  }

  #withLine(line: Line): Game {
    return new Game(this.id, this.puzzle, line, this.place, this.count, this.board);
  }
}
