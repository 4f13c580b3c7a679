/** The errors, and the one mapping from the engine's failures to them. */

import { Code, type Status } from "./protocol.js";

/** The engine failed a call. A value that cannot even be sent to it is a `TypeError` or a `RangeError`. */
export class SlidedError extends Error {
  override name = "SlidedError";
  /** The service's reason, such as "UNSOLVABLE". */
  readonly reason: string;
  /** If the call gives an array, the results that it had before the failure. */
  declare partial?: unknown[];

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}

/** A board, goal, move or option is malformed, or past a limit. */
export class InvalidArgumentError extends SlidedError {
  override name = "InvalidArgumentError";
}

/** No moves take the board to its goal. */
export class UnsolvableError extends SlidedError {
  override name = "UnsolvableError";
}

/** What was asked was not proven in time. The properties say how far a search for a solution got. */
export class TimeRanOutError extends SlidedError {
  override name = "TimeRanOutError";
  /** No solution is shorter than this. */
  lowerBound?: number;
  /** The length of the shortest solution that was found. */
  bestLength?: number;
  /** That solution, if its text has at most 1,000 characters. */
  bestMoves?: string;
  /** A forecast for the rest of the proof. */
  proofTimeLeftMs?: number;
}

/** The engine could not be started, or has no memory for the call. */
export class UnavailableError extends SlidedError {
  override name = "UnavailableError";
}

type Bounds = Pick<TimeRanOutError, "lowerBound" | "bestLength" | "bestMoves" | "proofTimeLeftMs">;

export function errorOf({ code, reason, message }: Omit<Status, "facts">, bounds: Bounds): SlidedError {
  switch (code) {
    case Code.invalidArgument:
      return new InvalidArgumentError(reason, message);
    case Code.failedPrecondition:
      return new UnsolvableError(reason, message);
    case Code.deadlineExceeded:
      return Object.assign(new TimeRanOutError("TIME_RAN_OUT", message), bounds);
    case Code.unavailable:
    case Code.resourceExhausted:
      return new UnavailableError(reason, message);
    default:
      return new SlidedError(reason, message);
  }
}

/** Collects results. If the engine fails, its error has those so far. */
export async function collect<T>(results: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  try {
    for await (const result of results) all.push(result);
    return all;
  } catch (error) {
    if (error instanceof SlidedError) error.partial = all;
    throw error;
  }
}
