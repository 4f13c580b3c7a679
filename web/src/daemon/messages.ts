/** Conversions between the API's messages and the page's values. */

import { durationMs } from "@bufbuild/protobuf/wkt";
import * as api from "../generated/slided/v1/puzzle_pb";
import type { Progress } from "../generated/slided/v1/solver_pb";
import { Board } from "../puzzle/board";
import type { Direction } from "../puzzle/moves";
import type { Layout } from "../puzzle/puzzle";

/** The longest side that the daemon plays. Check alone reads larger boards. */
const MAX_SIDE = 100;

const LAYOUTS: Record<Layout, api.Layout> = {
  "blank-last": api.Layout.BLANK_LAST,
  "blank-first": api.Layout.BLANK_FIRST,
  spiral: api.Layout.SPIRAL,
  snake: api.Layout.SNAKE,
};

const DIRECTIONS: Partial<Record<api.Direction, Direction>> = {
  [api.Direction.UP]: "U",
  [api.Direction.DOWN]: "D",
  [api.Direction.LEFT]: "L",
  [api.Direction.RIGHT]: "R",
};

/** What is known, at some time into a search, about the length of the shortest solution. */
export interface Bounds {
  readonly lower: number;
  /** The length of the best solution so far, once there is one. */
  readonly upper?: number;
  readonly seconds: number;
  readonly nodes: number;
}

export function boardMessage({ width, height, tiles }: Board) {
  return { width, height, tiles: [...tiles] };
}

export function goalMessage(goal: Layout | Board) {
  return goal instanceof Board
    ? { kind: { case: "board" as const, value: boardMessage(goal) } }
    : { kind: { case: "layout" as const, value: LAYOUTS[goal] } };
}

export function readBoard(message: api.Board | undefined): Board {
  const { width, height, tiles } = required(message, "board");
  if (Math.max(width, height) > MAX_SIDE) {
    throw new Error(`That board is ${width}x${height}, and the page plays sides up to ${MAX_SIDE}.`);
  }
  return new Board(width, height, tiles);
}

export function readDirection(move: api.Move): Direction {
  return required(DIRECTIONS[move.tileDirection], "direction");
}

export function readBounds(message: Progress | api.Summary): Bounds {
  return {
    lower: required(message.lowerBound, "lower bound"),
    upper: message.$typeName === "slided.v1.Summary" ? message.length : message.bestLength,
    seconds: durationMs(required(message.elapsed, "time")) / 1000,
    nodes: Number(message.nodes),
  };
}

/** A field that the API always sets, though protobuf cannot promise it. */
export function required<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`The daemon's reply has no ${name}.`);
  return value;
}
