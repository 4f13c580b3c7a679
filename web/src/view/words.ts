import type { Notation } from "../service/messages";
import type { GivenSolution } from "../puzzle/game";
import { DIRECTIONS, type Move } from "../puzzle/moves";
import { isOptimal, type Bounds } from "../puzzle/solution";
import type { Review } from "../state/reviewer";

export const NOTATIONS: Record<Notation, string> = {
  "tile-direction": "Where the tile goes",
  "tile-runs": "Where the tile goes, with counts",
  "blank-direction": "Where the blank goes",
  "tile-numbers": "The tiles' numbers",
  clicks: "The tiles to click",
};

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** In seconds. */
const YEAR = 365 * 86_400;
/** The service forecasts no more than this. */
const MOST_YEARS = 10_000;
/** Largest first. */
const UNITS = Object.entries({ year: YEAR, day: 86_400, hour: 3600, minute: 60 });

export function number(value: number): string {
  return WHOLE.format(value);
}

export function compact(value: number): string {
  return COMPACT.format(value);
}

export function count(value: number, noun: string, format = WHOLE): string {
  return `${format.format(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function moves(value: number): string {
  return count(value, "move");
}

export function nodes(value: number): string {
  return count(value, "node", COMPACT);
}

export function move({ tile, direction, count }: Move): string {
  return `tile ${tile} ${DIRECTIONS[direction].name}${count > 1 ? ` (${count} tiles)` : ""}`;
}

/** The distance to the goal, as a range if it is not proven. */
export function distance(bounds: Bounds): string {
  const upper = moves(bounds.length);
  return isOptimal(bounds) ? upper : `${number(bounds.lowerBound)} to ${upper}`;
}

/** The position that a length counts from. */
function origin(movesBefore: number): string {
  return movesBefore === 0 ? "from the start" : `after move ${number(movesBefore)}`;
}

/** It stays in view while the board moves, so it names the position that it is about. */
export function verdict(solution: GivenSolution): string {
  const proof = isOptimal(solution) ? "proven optimal" : "not proven optimal";
  return `${moves(solution.length)} ${origin(solution.movesBefore)}, ${proof}`;
}

/** A review in one or two short sentences. */
export function judgement(review: Review): { text: string; detail?: string } {
  const { own, better, best, mistakes, complete, remaining } = review;
  if (!better && isOptimal(best)) return { text: "Your solution is optimal." };
  const found = `You made ${complete ? "" : "at least "}${count(mistakes.length, "mistake")}.`;
  const text = complete || mistakes.length > 0 ? found : "No mistake could be proven.";
  if (!own.solved)
    return { text, detail: remaining && `The goal is ${distance(remaining)} away ${origin(own.count)}.` };
  return {
    text,
    detail: better ? `${moves(own.length - best.length)} can be saved.` : "No shorter solution was found.",
  };
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${Math.max(Math.round(seconds * 1000), 1)} ms` : `${seconds.toFixed(1)} s`;
}

export function estimate(seconds: number): string {
  if (seconds >= MOST_YEARS * YEAR) return `at least ${count(MOST_YEARS, "year")}`;
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return `about ${count(Math.max(Math.round(seconds / length), 1), unit, ROUGH)}`;
}

/** A name from a link, such as "blank-last", as a label. */
export function label(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("-", " ");
}
