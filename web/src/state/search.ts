import type { Report, Solution } from "../daemon/messages";

/** The bounds on the shortest solution, at some time into a search. */
export interface Sample {
  readonly seconds: number;
  readonly lower: number;
  readonly upper: number;
}

/** What a search has found so far, over one or more calls. */
export interface Search {
  /** The place in the game's line from which it searches. Its lengths and bounds count from there. */
  readonly from: number;
  /** The best solution that the page holds. */
  readonly best: Solution;
  readonly seconds: number;
  readonly nodes: number;
  /** An estimate of the time that a proof still needs. */
  readonly proofSeconds?: number;
  /** One for each change of a bound, oldest first. */
  readonly samples: readonly Sample[];
}

/** A first solution is not sampled: it is so long that a plot would show nothing else. */
export function beginSearch(from: number, first: Solution & Report, seconds: number): Search {
  return { from, best: first, seconds, nodes: first.nodes, samples: [] };
}

/** `report.nodes` must count the earlier calls too. */
export function extendSearch(search: Search, report: Report, seconds: number): Search {
  const { moves = search.best.moves, nodes, proofSeconds = search.proofSeconds } = report;
  const best = {
    moves: moves.length < search.best.moves.length ? moves : search.best.moves,
    lowerBound: Math.max(report.lowerBound, search.best.lowerBound),
  };
  const [last, sample] = [search.samples.at(-1), { seconds, lower: best.lowerBound, upper: best.moves.length }];
  const unchanged = last?.lower === sample.lower && last.upper === sample.upper;
  const samples = unchanged ? search.samples : [...search.samples, sample];
  return { from: search.from, best, seconds, nodes, proofSeconds, samples };
}
