/** Carries messages to the engine and back, and throws its failures as the package's errors. */

import { type DescMethod, fromBinary, type MessageShape, toBinary } from "@bufbuild/protobuf";
import { call, Failure } from "./engine.js";
import { errorOf } from "./errors.js";

export async function* encodedReplies(
  method: string,
  requests: Uint8Array[],
  signal?: AbortSignal,
): AsyncGenerator<Uint8Array> {
  try {
    yield* call(method, requests, { signal });
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    const { lower_bound, best_length, best_moves, proof_time_left } = failure.facts;
    // A time is in seconds, as in "12s".
    const number = (text?: string, scale = 1) => (text === undefined ? undefined : parseFloat(text) * scale);
    throw errorOf(failure, {
      lowerBound: number(lower_bound),
      bestLength: number(best_length),
      bestMoves: best_moves,
      proofTimeLeftMs: number(proof_time_left, 1000),
    });
  }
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
