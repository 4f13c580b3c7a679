/** Conversions between the API's messages and the page's values. */

import { durationFromMs, durationMs, type Duration } from "@bufbuild/protobuf/wkt";
import * as api from "../generated/slided/v1/puzzle_pb";
import type { Progress } from "../generated/slided/v1/solver_pb";
import { Board, playable } from "../puzzle/board";
import type { Puzzle } from "../puzzle/game";
import type { Goal } from "../puzzle/goal";
import type { Metric } from "../puzzle/metric";
import { solutionOf, type Solution } from "../puzzle/solution";

export const NOTATIONS = {
  "tile-direction": api.Notation.TILE_DIRECTION,
  "blank-direction": api.Notation.BLANK_DIRECTION,
  "tile-runs": api.Notation.TILE_RUNS,
  "tile-numbers": api.Notation.TILE_NUMBERS,
  clicks: api.Notation.CLICKS,
};

export type Notation = keyof typeof NOTATIONS;

export const METRICS = { "single-tile": api.Metric.SINGLE_TILE, "multi-tile": api.Metric.MULTI_TILE };

/** What a call has to say about its search. */
export interface Report {
  /** The best solution, unless it is too long to send or was sent before. */
  readonly best?: Solution;
  readonly lowerBound: number;
  readonly nodes: number;
  /** An estimate of the time that a proof still needs. */
  readonly proofSeconds?: number;
}

export function boardMessage({ width, height, tiles }: Board) {
  return { width, height, tiles: [...tiles] };
}

/** A goal goes cell by cell, never by name, so that the service aims at just what the page shows. */
export function goalMessage({ board, grouped, groups }: Goal) {
  return { kind: { case: "board" as const, value: boardMessage(board) }, groups: grouped ? [...groups] : [] };
}

export function puzzleMessage({ start, goal, metric }: Puzzle) {
  return { board: boardMessage(start), goal: goalMessage(goal), metric: METRICS[metric] };
}

export function timeMessage(seconds: number): Duration {
  return durationFromMs(Math.round(seconds * 1000));
}

export function readSeconds(duration: Duration): number {
  return durationMs(duration) / 1000;
}

export function readBoard(message: api.Board | undefined): Board {
  const board = required(message, "board");
  const { width, height } = playable(board);
  return new Board(width, height, board.tiles);
}

export function readSummary(message: api.Summary | undefined): Solution & Report {
  const { moves, length, lowerBound, nodes } = required(message, "summary");
  return {
    moves,
    length: required(length, "length"),
    lowerBound: required(lowerBound, "lower bound"),
    nodes: Number(nodes),
  };
}

export function readProgress({ bestMoves, lowerBound, nodes, proofTimeLeft }: Progress, metric: Metric): Report {
  return {
    best: bestMoves ? solutionOf(bestMoves, metric) : undefined,
    lowerBound: required(lowerBound, "lower bound"),
    nodes: Number(nodes),
    proofSeconds: proofTimeLeft && readSeconds(proofTimeLeft),
  };
}

/** A field that the API always sets, though protobuf cannot promise it. */
export function required<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`The solver's reply has no ${name}.`);
  return value;
}
