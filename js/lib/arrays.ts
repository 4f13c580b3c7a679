/** True distances for many boards, as typed arrays. */

import { toBinary } from "@bufbuild/protobuf";
import { type Abortable, check } from "./calls.js";
import { encodedReplies, only } from "./connection.js";
import { InvalidArgumentError } from "./errors.js";
import * as expect from "./expect.js";
import { type ScrambleRequest, ScrambleRequestSchema } from "./generated/schema/slided/v1/solver_pb.js";
import type { Board, Metric } from "./generated/types/results.js";
import { propertyName } from "./names.js";
import { boardOf, request } from "./requests.js";
import type { BoardLike, GoalLike } from "./values.js";

interface PuzzleOptions extends Abortable {
  /** The arrangement to reach. */
  goal?: GoalLike;
  /** How moves are counted. */
  metric?: Metric;
  /** The time for each board, 60 s by default. One that is not proven in time is a `TimeRanOutError`. */
  timeLimitMs?: number;
}

export interface DistancesOptions extends PuzzleOptions {
  /** The number of columns. One array with the tiles of all boards needs it. */
  width?: number;
  /** The number of rows. */
  height?: number;
}

export interface TrainingSetOptions extends PuzzleOptions {
  /** The least optimal length. The default is 1. */
  minDistance?: number;
  /** The greatest optimal length. */
  maxDistance: number;
  /** One seed gives the same rows on every machine. Left out, one is chosen. */
  seed?: number;
}

/** Different boards with their distances and optimal moves. */
export interface TrainingSet {
  /** The tiles of one board after another. */
  boards: Int32Array;
  /** One for each board. */
  distances: Int32Array;
  /** Four for each board, as `optimalMoves` gives them. */
  optimalMoves: Uint8Array;
  /** The seed that gives these rows. */
  seed: number;
}

/** Boards of one size, or the tiles of one board after another in one array. */
export type Boards = Iterable<BoardLike> | ArrayLike<number>;

const TILE = { least: 0, most: expect.INT32.most };

/** Gives the optimal length of each board, with -1 for one that cannot reach the goal. */
export async function distances(boards: Boards, options: DistancesOptions = {}): Promise<Int32Array> {
  return int32s(await search("Distances", boards, options));
}

/**
 * Gives four numbers for each board: 1 if moving a tile up, down, left or right begins an optimal solution, or else 0.
 *
 * A board that is solved, or cannot be, has no such move. In the multi-tile metric, the move may go on to push more tiles.
 */
export function optimalMoves(boards: Boards, options: DistancesOptions = {}): Promise<Uint8Array> {
  return search("OptimalMoves", boards, options);
}

/**
 * Gives `count` different boards, divided evenly over the distances as far as each has enough.
 *
 * In a set of more than 1,000 several lie on one optimal path. So draw a test set with another seed, and do not split
 * one off.
 */
export async function trainingSet(
  width: number,
  height: number,
  count: number,
  options: TrainingSetOptions,
): Promise<TrainingSet> {
  const message = await puzzle(options, ["minDistance", "maxDistance", "seed"], { width, height, count });
  message.maxDistance = expect.integer("maxDistance", options.maxDistance);
  message.minDistance ??= 1;
  message.seed ??= BigInt(Math.floor(Math.random() * Number.MAX_SAFE_INTEGER));
  const arrays = encodedReplies("TrainingSet", argumentsOf(message, undefined, options), options.signal);
  const received: Uint8Array[] = [];
  for await (const array of arrays) received.push(array);
  const [tiles, lengths, moves] = received as [Uint8Array, Uint8Array, Uint8Array];
  return { boards: int32s(tiles), distances: int32s(lengths), optimalMoves: moves, seed: Number(message.seed) };
}

async function search(method: string, boards: Boards, options: DistancesOptions): Promise<Uint8Array> {
  const [message, rows] = await Promise.all([puzzle(options, ["width", "height"]), rowsOf(boards, options)]);
  if (rows.tiles.length === 0 && rows.cells === 0) return new Uint8Array();
  if (rows.width > 0) {
    if (message.width + message.height > 0 && sizeOf(message) !== sizeOf(rows)) {
      throw new RangeError(`the boards are ${sizeOf(rows)}, and width and height say ${sizeOf(message)}`);
    }
    message.width = rows.width;
    message.height = rows.height;
  }
  const encoded = [...argumentsOf(message, rows.cells, options), new Uint8Array(rows.tiles.buffer)];
  return only(encodedReplies(method, encoded, options.signal));
}

/** The engine takes a puzzle as the request for scrambles of it. */
function puzzle(options: PuzzleOptions, own: string[], fixed = {}): Promise<ScrambleRequest> {
  const offered = ["goal", "metric", "timeLimitMs", ...own];
  const without = ScrambleRequestSchema.fields.map(propertyName).filter((name) => !offered.includes(name));
  return request(ScrambleRequestSchema, options, { fixed, without });
}

function argumentsOf(
  message: ScrambleRequest,
  cells: number | undefined,
  { timeLimitMs }: PuzzleOptions,
): Uint8Array[] {
  const limit = timeLimitMs === undefined ? undefined : expect.milliseconds("timeLimitMs", timeLimitMs);
  const json = JSON.stringify({ cells, timeLimitMs: limit });
  return [toBinary(ScrambleRequestSchema, message), new TextEncoder().encode(json)];
}

/** Boards of one size. The width and the height are 0 where the boards do not say. */
interface Rows {
  tiles: Uint32Array;
  cells: number;
  width: number;
  height: number;
}

async function rowsOf(given: Boards, options: DistancesOptions): Promise<Rows> {
  if (ArrayBuffer.isView(given) || (expect.isArray(given) && typeof given[0] === "number")) {
    const { width, height } = options;
    if (width === undefined || height === undefined) {
      throw new TypeError("boards is one array of tiles, which needs the options width and height");
    }
    return { tiles: new Uint32Array(expect.integers("boards", given, TILE)), cells: width * height, width, height };
  }
  const read = expect
    .list("boards", given as Iterable<BoardLike>)
    .map((board, row) => boardOf(`boards[${row}]`, board));
  const boards: Board[] = [];
  for (const board of read) boards.push(board.text ? await parse(board.text, boards.length, options.signal) : board);

  const cells = boards[0]?.tiles.length ?? 0;
  const { width, height } = boards.find((board) => board.width > 0) ?? { width: 0, height: 0 };
  const tiles = new Uint32Array(boards.length * cells);
  boards.forEach((board, row) => {
    if (board.tiles.length === 0) throw new RangeError(`boards[${row}] is empty`);
    if (board.tiles.length !== cells || (board.width > 0 && sizeOf(board) !== sizeOf({ width, height }))) {
      throw new RangeError(`boards[${row}] has another size than a board before it`);
    }
    tiles.set(expect.integers(`boards[${row}]`, board.tiles, TILE), row * cells);
  });
  return { tiles, cells, width, height };
}

/** Only the engine reads text. As its own goal, a board may repeat numbers. */
async function parse(text: string, row: number, signal?: AbortSignal): Promise<Board> {
  try {
    return (await check(text, { goal: text, signal })).board;
  } catch (error) {
    throw error instanceof InvalidArgumentError
      ? new InvalidArgumentError(error.reason, `row ${row}: ${error.message}`)
      : error;
  }
}

function sizeOf({ width, height }: { width: number; height: number }): string {
  return `${width}x${height}`;
}

function int32s({ buffer, byteOffset, byteLength }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, byteLength / Int32Array.BYTES_PER_ELEMENT);
}
