import { Quality, Solvability } from "../generated/slided/v1/solver_pb";
import type { Board, Size } from "../puzzle/board";
import type { Puzzle } from "../puzzle/game";
import type { Goal } from "../puzzle/goal";
import type { Metric } from "../puzzle/metric";
import type { Moves } from "../puzzle/moves";
import { bestOf, solutionOf, type Solution } from "../puzzle/solution";
import type { Connection } from "./connection";
import {
  boardMessage,
  goalMessage,
  METRICS,
  NOTATIONS,
  puzzleMessage,
  readBoard,
  readProgress,
  readSeconds,
  readSummary,
  required,
  timeMessage,
  type Notation,
  type Report,
} from "./messages";

/** Short enough to feel immediate. */
const HINT_SECONDS = 0.25;
/** A large distance can take hours to prove, and a person should hear so sooner. */
export const MIX_SECONDS = 30;
/** Where distances cannot be proven, grading takes all of this. */
export const GRADE_SECONDS = 5;
/** The API's limit on the moves that Verify grades. */
const MOST_GRADED = 10_000;
/** The API's limit on the solution that comes with progress. */
export const LONGEST_REPORTED = 1000;
/** Sending a longer plan, and having it replayed, would use up the time to search. */
const LONGEST_PLAN = 100_000;

/** Why a board cannot reach its goal. */
export interface Obstacle {
  readonly explanation: string;
  /** Two tiles whose swap makes it solvable, if any do. */
  readonly repair?: readonly [number, number];
}

/** How long to search: not at all, for some seconds, or for a proof, which fails if its seconds do not suffice. */
export type Effort = "first" | number | { readonly proofWithin: number };

export interface SolveOptions {
  readonly effort: Effort;
  /** A known solution, which the answer is never longer than. */
  readonly plan?: Moves;
  readonly progress?: (report: Report) => void;
}

/** A move that is proven not to bring the goal nearer. */
export interface Mistake {
  /** Where it begins in the line. */
  readonly place: number;
  /** How many moves it is proven to cost: 1 if the goal stays as far, and 2 if it gets farther. */
  readonly lost: number;
}

export interface Grade {
  readonly mistakes: readonly Mistake[];
  /** Whether every move was judged. */
  readonly complete: boolean;
  readonly best: Solution;
  /** From where the moves ended. */
  readonly remaining?: Solution;
}

/** The service's calls, in the page's own types. */
export class Service {
  constructor(readonly connection: Connection) {}

  /** Reads a board as a person typed it. */
  async readBoard(text: string, size: Size | undefined, signal: AbortSignal): Promise<Board> {
    const board = { text, width: size?.width, height: size?.height };
    const reply = await this.connection.call(0, signal, (client, options) => client.check({ board }, options));
    return readBoard(reply.board);
  }

  /** Reads moves as a person typed them. They must be legal on the board. */
  readMoves(text: string, notation: Notation, board: Board, signal: AbortSignal): Promise<Moves> {
    return this.#convert(text, notation, "tile-direction", board, signal);
  }

  /** Writes legal moves in another notation. */
  writeMoves(moves: Moves, notation: Notation, board: Board, signal: AbortSignal): Promise<string> {
    return this.#convert(moves, "tile-direction", notation, board, signal);
  }

  /** The most seconds that the service gives to a search. */
  async longestSearch(signal: AbortSignal): Promise<number> {
    const { limits } = await this.connection.call(0, signal, (client, options) => client.getInfo({}, options));
    return readSeconds(required(limits?.maxTime, "time limit"));
  }

  /** What keeps a board from its goal, if anything does. */
  async check({ start, goal }: Puzzle, signal: AbortSignal): Promise<Obstacle | undefined> {
    const request = { board: boardMessage(start), goal: goalMessage(goal) };
    const reply = await this.connection.call(0, signal, (client, options) => client.check(request, options));
    if (reply.solvability === Solvability.SOLVABLE) return undefined;
    const [a, b] = reply.repair;
    return { explanation: reply.explanation, repair: a && b ? [a, b] : undefined };
  }

  /** A solvable board exactly `distance` moves from the goal, or with no distance, any. */
  scramble(goal: Goal, metric: Metric, distance: number | undefined, signal: AbortSignal): Promise<Board> {
    const range = { minDistance: distance, maxDistance: distance };
    const request = { goal: goalMessage(goal), metric: METRICS[metric], ...range, timeLimit: timeMessage(MIX_SECONDS) };
    return this.connection.call(distance ? MIX_SECONDS : 0, signal, async (client, options) => {
      let board;
      for await (const reply of client.scramble(request, options)) board = reply.board;
      return readBoard(board);
    });
  }

  /** A plan for an unsolved board, given the last such plan and what was played since. */
  async hint(puzzle: Puzzle, since: { plan: Moves; played: Moves }, signal: AbortSignal): Promise<Solution> {
    const request = { ...puzzleMessage(puzzle), ...since, timeLimit: timeMessage(HINT_SECONDS) };
    const reply = await this.connection.call(HINT_SECONDS, signal, (client, options) => client.hint(request, options));
    return readSummary(reply.summary);
  }

  /** The shortest solution that a search finds in its time. */
  solve(puzzle: Puzzle, search: SolveOptions, signal: AbortSignal): Promise<Solution & Report> {
    const { effort, plan, progress } = search;
    const sent = plan && plan.length <= LONGEST_PLAN ? plan : undefined;
    const request = { ...puzzleMessage(puzzle), ...effortMessage(effort), plan: sent, summaryOnly: true };
    return this.connection.call(0, signal, async (client, options, heard) => {
      let summary;
      for await (const { event } of client.solve(request, options)) {
        heard();
        if (event.case === "progress") progress?.(readProgress(event.value, puzzle.metric));
        if (event.case === "summary") summary = event.value;
      }
      const found = readSummary(summary);
      return plan ? { ...found, ...bestOf<Solution>(found, solutionOf(plan, puzzle.metric)) } : found;
    });
  }

  /** Judges legal moves. Of more than the service grades, it gives the best solution alone. */
  async grade(puzzle: Puzzle, moves: Moves, signal: AbortSignal): Promise<Grade> {
    if (moves.length > MOST_GRADED) {
      const plan = puzzle.goal.isMetBy(puzzle.start.after(moves)) ? moves : undefined;
      const best = await this.solve(puzzle, { effort: GRADE_SECONDS, plan }, signal);
      return { mistakes: [], complete: false, best };
    }
    const request = { ...puzzleMessage(puzzle), moves, grade: true, timeLimit: timeMessage(GRADE_SECONDS) };
    const reply = await this.connection.call(GRADE_SECONDS, signal, (client, options) =>
      client.verify(request, options),
    );
    return {
      mistakes: reply.losses.map(({ firstMove, lost }) => ({ place: firstMove - 1, lost })),
      complete: reply.mistakesComplete === true,
      best: readSummary(reply.best),
      remaining: reply.remaining?.moves ? readSummary(reply.remaining) : undefined,
    };
  }

  /** The board as an SVG document, coloured by the goal's groups. */
  async render(board: Board, goal: Goal, signal: AbortSignal): Promise<string> {
    const request = { board: boardMessage(board), goal: goalMessage(goal) };
    const reply = await this.connection.call(0, signal, (client, options) => client.render(request, options));
    return reply.svg;
  }

  async #convert(moves: string, from: Notation, to: Notation, board: Board, signal: AbortSignal): Promise<string> {
    const request = { moves, notation: NOTATIONS[from], toNotation: NOTATIONS[to], board: boardMessage(board) };
    const reply = await this.connection.call(0, signal, (client, options) => client.convertMoves(request, options));
    return reply.moves;
  }
}

function effortMessage(effort: Effort) {
  if (effort === "first") return { quality: Quality.FIRST };
  if (typeof effort === "number") return { timeLimit: timeMessage(effort) };
  return { quality: Quality.OPTIMAL, timeLimit: timeMessage(effort.proofWithin) };
}
