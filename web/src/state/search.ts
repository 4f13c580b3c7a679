import type { Report } from "../service/messages";
import { bestOf, type Solution } from "../puzzle/solution";

/** The bounds on the shortest solution, at some time into a search. */
export interface Sample {
  readonly seconds: number;
  readonly lower: number;
  readonly upper: number;
}

/** What a search has found so far, over one or more calls. */
export interface Search {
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
export function beginSearch(first: Solution & Report, seconds: number): Search {
  return { best: first, seconds, nodes: first.nodes, samples: [] };
}

/** `report.nodes` must count the earlier calls too. */
export function extendSearch(search: Search, report: Report, seconds: number): Search {
  const { lowerBound, nodes, proofSeconds = search.proofSeconds } = report;
  const best = bestOf(search.best, { ...(report.best ?? search.best), lowerBound });
  const last = search.samples.at(-1);
  const sample = { seconds, lower: best.lowerBound, upper: best.length };
  const unchanged = last?.lower === sample.lower && last.upper === sample.upper;
  const samples = unchanged ? search.samples : [...search.samples, sample];
  return { best, seconds, nodes, proofSeconds, samples };
}
