/** How moves are counted. A place is an index into a line, which has one letter for each tile that slides. */

import type { Moves } from "./moves";

/** In the multi-tile metric, a run of tiles that slide one way is one move, as one click makes it. */
export const METRICS = ["single-tile", "multi-tile"] as const;
export const DEFAULT_METRIC = "single-tile";

export type Metric = (typeof METRICS)[number];

/** The number of moves that begin from one place up to another. */
export function countMoves(line: Moves, metric: Metric, from = 0, to = line.length): number {
  if (metric === "single-tile") return to - from;
  let count = 0;
  for (let place = from; place < to; place++) if (line[place] !== line[place - 1]) count++;
  return count;
}

/** The place some moves further along a line, or back if they are negative. The rest of a run is one move. */
export function placeAfter(line: Moves, metric: Metric, from: number, moves: number): number {
  if (metric === "single-tile") return Math.min(Math.max(from + moves, 0), line.length);
  const step = Math.sign(moves);
  const end = step > 0 ? line.length : 0;
  let place = from;
  for (let left = Math.abs(moves); left > 0 && place !== end;) {
    place += step;
    if (line[place] !== line[place - 1]) left--;
  }
  return place;
}
