import { isOptimal, type Solution } from "../daemon/messages";
import { DIRECTIONS, type Move } from "../puzzle/moves";
import type { Search } from "../state/search";

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact" });
const ROUGH = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** In seconds. */
const YEAR = 365 * 86_400;
/** The daemon forecasts no more than this. */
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

export function move({ tile, direction }: Move): string {
  return `tile ${tile} ${DIRECTIONS[direction].name}`;
}

/** The distance to the goal, as a range if it is not proven. */
export function distance(solution: Solution): string {
  const upper = moves(solution.moves.length);
  return isOptimal(solution) ? upper : `${number(solution.lowerBound)} to ${upper}`;
}

/** The position that a length counts from, by its place in the game. */
export function origin(place: number): string {
  return place === 0 ? "from the start" : `after move ${number(place)}`;
}

/** It stays in view while the board moves, so it names the position that it is about. */
export function verdict({ best, from }: Search): string {
  return `${moves(best.moves.length)} ${origin(from)}, ${isOptimal(best) ? "proven optimal" : "not proven optimal"}`;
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
