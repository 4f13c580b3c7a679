/** Checks and solves sliding-tile puzzles, optimally or by a deadline. Every call runs off the caller's thread. */

export * from "./arrays.js";
export * from "./batches.js";
export * from "./calls.js";
export { InvalidArgumentError, SlidedError, TimeRanOutError, UnavailableError, UnsolvableError } from "./errors.js";
export type * from "./generated/types/results.js";
export type * from "./values.js";
