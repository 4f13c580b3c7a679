/** The calls on one board. */

import type { DescMethod } from "@bufbuild/protobuf";
import { only, replies } from "./connection.js";
import { collect } from "./errors.js";
import * as expect from "./expect.js";
import { SummarySchema } from "./generated/schema/slided/v1/puzzle_pb.js";
import { ProgressSchema, SolverService } from "./generated/schema/slided/v1/solver_pb.js";
import type * as requests from "./generated/types/requests.js";
import type {
  Check,
  Conversion,
  Hint,
  Info,
  ListedSolution,
  Progress,
  Scramble,
  Solution,
  Verification,
} from "./generated/types/results.js";
import { type Parameters, request } from "./requests.js";
import { type Result, result } from "./results.js";
import type { BoardLike, Moves } from "./values.js";

export interface Abortable {
  /** Aborting it stops the search, and rejects the promise with the signal's reason. */
  signal?: AbortSignal;
}

export interface CheckOptions extends Omit<requests.CheckRequest, "board">, Abortable {}
export interface HintOptions extends Omit<requests.HintRequest, "board">, Abortable {}
export interface ListSolutionsOptions extends Omit<requests.ListSolutionsRequest, "board">, Abortable {}
export interface VerifyOptions extends Omit<requests.VerifyRequest, "board" | "moves">, Abortable {}
export interface ConvertMovesOptions extends Omit<requests.ConvertMovesRequest, "moves">, Abortable {}
export interface RenderOptions extends Omit<requests.RenderRequest, "board" | "moves">, Abortable {}

export interface SolveOptions extends Omit<requests.SolveRequest, "board" | "summaryOnly">, Abortable {
  /** Is called several times a second while the search runs. */
  onProgress?: (progress: Progress) => void;
}

export interface ScrambleOptions extends Omit<requests.ScrambleRequest, "width" | "height">, Abortable {
  /** The optimal length, in place of `minDistance` and `maxDistance`. */
  distance?: number;
}

const methods = SolverService.method;

/** Says whether a board can reach its goal, and why. */
export function check(board: BoardLike, options: CheckOptions = {}): Promise<Check> {
  return only(results(methods.check, options, { fixed: { board } }));
}

/**
 * Solves a board.
 *
 * The quality "best", which is the default, gives the shortest solution found in time. "optimal" gives a proven
 * shortest one or a `TimeRanOutError`, and "first" the first that there is.
 */
export function solve(board: BoardLike, options: SolveOptions = {}): Promise<Solution> {
  async function* solutions(): AsyncGenerator<Solution> {
    const fixed = { board, summaryOnly: true };
    const message = await request(methods.solve.input, options, { fixed, extra: ["onProgress"] });
    const { onProgress, signal } = options;
    expect.callback("onProgress", onProgress);
    for await (const { event } of replies(methods.solve, [message], signal)) {
      if (event.case === "progress") onProgress?.(result(ProgressSchema, event.value));
      if (event.case === "summary") yield result(SummarySchema, event.value);
    }
  }
  return only(solutions());
}

/**
 * Lists every optimal solution, and those up to `within` moves longer, shortest first and `limit` at most.
 *
 * If the limit left any out, the last one's `hasMore` is true.
 */
export function listSolutions(board: BoardLike, options: ListSolutionsOptions = {}): Promise<ListedSolution[]> {
  return collect(results(methods.listSolutions, options, { fixed: { board } }));
}

/**
 * Gives the next move, by default within 100 ms.
 *
 * Pass the last hint's `solution.moves` as `plan` and the moves made since as `played`, and following hints always
 * reaches the goal.
 */
export function hint(board: BoardLike, options: HintOptions = {}): Promise<Hint> {
  return only(results(methods.hint, options, { fixed: { board } }));
}

/**
 * Gives `count` random solvable boards. With a goal board, the size may be undefined.
 *
 * They are uniform, unless a distance is given. One seed gives the same boards on every machine and in every release.
 */
export async function scramble(width?: number, height?: number, options: ScrambleOptions = {}): Promise<Scramble[]> {
  const size = width === undefined && height === undefined ? {} : { width, height };
  const parameters = { fixed: size, without: ["width", "height"], extra: ["distance"] };
  return collect(results(methods.scramble, withRange(options), parameters));
}

function withRange(options: ScrambleOptions): ScrambleOptions {
  if (!expect.isRecord(options) || options.distance === undefined) return options;
  if (options.minDistance !== undefined || options.maxDistance !== undefined) {
    throw new TypeError("give distance, or minDistance and maxDistance, but not both");
  }
  const distance = expect.integer("distance", options.distance);
  return { ...options, minDistance: distance, maxDistance: distance };
}

/** Replays moves, and gives the `board` that they lead to. `grade` also finds the best solution and the mistakes. */
export function verify(board: BoardLike, moves: Moves, options: VerifyOptions = {}): Promise<Verification> {
  return only(results(methods.verify, options, { fixed: { board, moves } }));
}

/** Writes moves in another notation, and can invert, transpose and simplify them. */
export function convertMoves(moves: Moves, options: ConvertMovesOptions = {}): Promise<Conversion> {
  return only(results(methods.convertMoves, options, { fixed: { moves } }));
}

/** Draws a board as the text of an SVG file, animated if moves are given. */
export async function render(board: BoardLike, moves: Moves = "", options: RenderOptions = {}): Promise<string> {
  const message = await request(methods.render.input, options, { fixed: { board, moves } });
  const { svg } = await only(replies(methods.render, [message], options.signal));
  return svg;
}

/** Describes the engine: its version, limits, tables and memory. It starts the engine, as any call does. */
export function getInfo(options: Abortable = {}): Promise<Info> {
  return only(results(methods.getInfo, options));
}

async function* results<Method extends DescMethod>(
  method: Method,
  options: Abortable,
  parameters?: Parameters,
): AsyncGenerator<Result<Method["output"]>> {
  const message = await request<Method["input"]>(method.input, options, parameters);
  for await (const reply of replies(method, [message], options.signal)) {
    yield result<Method["output"]>(method.output, reply);
  }
}
