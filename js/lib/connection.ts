/** Carries messages to the engine and back, and throws its failures as the package's errors. */

import { type DescMethod, fromBinary, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { call, Failure } from "./engine.js";
import { errorOf, type SlidedError } from "./errors.js";

/** The engine refuses a call while half a second's work on large requests is waiting. It is repeated after this. */
const RETRY_MS = 250;

export async function* encodedReplies(
  method: string,
  requests: Uint8Array[],
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  for (;;) {
    try {
      yield* call(method, requests, { signal });
      return;
    } catch (failure) {
      if (!(failure instanceof Failure)) throw failure;
      // That comes before any reply, and passes, since the work that is in the way is this program's own.
      if (failure.reason !== "OVERLOADED") throw errorOfFailure(failure);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function errorOfFailure(failure: Failure): SlidedError {
  const { lower_bound, best_length, best_moves, proof_time_left } = failure.facts;
  // A time is in seconds, as in "12s".
  const number = (text?: string, scale = 1) => (text === undefined ? undefined : parseFloat(text) * scale);
  return errorOf(failure, {
    lowerBound: number(lower_bound),
    bestLength: number(best_length),
    bestMoves: best_moves,
    proofTimeLeftMs: number(proof_time_left, 1000),
  });
}

export async function* replies<Method extends DescMethod>(
  method: Method,
  requests: MessageShape<Method["input"]>[],
  signal?: AbortSignal,
): AsyncGenerator<MessageShape<Method["output"]>> {
  const encoded = requests.map((request) => toBinary(method.input, request));
  for await (const reply of encodedReplies(method.name, encoded, signal)) {
    yield fromBinary<Method["output"]>(method.output, reply);
  }
}

/** The one item of a call that has one. Leaving at the first would cancel a call that is about to end. */
export async function only<T>(items: AsyncIterable<T>): Promise<T> {
  let last: T | undefined;
  for await (const item of items) last = item;
  if (last === undefined) throw new Error("the engine ended a call with no answer");
  return last;
}
