/**
 * The calls on many boards, which are answered in their order.
 *
 * The boards are read a group at a time, so the caller's thread is never held for long. A group is one batch call, in
 * which the engine gives each board the time that it would have alone. Verify has no batch call, so its boards take turns.
 */

import { create, type DescMessage, type MessageShape, toBinary } from "@bufbuild/protobuf";
import type { Abortable, CheckOptions, SolveOptions, VerifyOptions } from "./calls.js";
import { only, replies } from "./connection.js";
import { collect, errorOf, SlidedError, UnavailableError } from "./errors.js";
import * as expect from "./expect.js";
import { type Error as ItemError, SummarySchema } from "./generated/schema/slided/v1/puzzle_pb.js";
import { CheckResponseSchema, SolverService } from "./generated/schema/slided/v1/solver_pb.js";
import type { Check, Solution, Verification } from "./generated/types/results.js";
import { boardOf, goalOf, movesOf, readGroups, request } from "./requests.js";
import { milliseconds, result } from "./results.js";
import type { BoardLike, GoalLike, Moves } from "./values.js";

/** A result, or with `returnExceptions` perhaps the error of its board. */
export type Outcome<T, ReturnsErrors extends boolean> = ReturnsErrors extends true ? T | Error : T;

export interface ManyOptions<T, ReturnsErrors extends boolean> extends Abortable {
  /** A goal for each board, in place of one `goal` for all. */
  goals?: Iterable<GoalLike>;
  /** Puts the error of a board that fails in the place of its result. By default it rejects the promise. */
  returnExceptions?: ReturnsErrors;
  /** Is called with each result as soon as it and those before it are there. */
  onResult?: (result: Outcome<T, ReturnsErrors>, index: number) => void;
}

/** A group is sent when it has so many boards, which take a few milliseconds to encode, or so many bytes. */
const GROUP_SIZE = 256;
const GROUP_BYTES = 1 << 20;

const methods = SolverService.method;

/** Gives the `Check` of each board, in order. */
export function checkMany<ReturnsErrors extends boolean = false>(
  boards: Iterable<BoardLike>,
  options: CheckOptions & ManyOptions<Check, ReturnsErrors> = {},
): Promise<Outcome<Check, ReturnsErrors>[]> {
  return many(methods.check.input, boards, options, [], async function* (requests) {
    const items = [...requests].map(([id, request]) => create(methods.checkBatch.input, { id: String(id), request }));
    for await (const { id, result: reply } of replies(methods.checkBatch, items, options.signal)) {
      if (reply.case === "response") yield [Number(id), result(CheckResponseSchema, reply.value)];
      if (reply.case === "error") yield [Number(id), itemError(reply.value)];
    }
  });
}

/** Gives the `Solution` of each board, in order. The time limit is each board's own. */
export function solveMany<ReturnsErrors extends boolean = false>(
  boards: Iterable<BoardLike>,
  options: Omit<SolveOptions, "plan" | "onProgress"> & ManyOptions<Solution, ReturnsErrors> = {},
): Promise<Outcome<Solution, ReturnsErrors>[]> {
  return many(methods.solve.input, boards, options, ["plan", "summaryOnly"], async function* (requests) {
    const items = [...requests].map(([id, request]) => create(methods.solveBatch.input, { id: String(id), request }));
    for await (const { id, result: reply } of replies(methods.solveBatch, items, options.signal)) {
      if (reply.case === "summary") yield [Number(id), result(SummarySchema, reply.value)];
      if (reply.case === "error") yield [Number(id), itemError(reply.value)];
    }
  });
}

/** Gives the `Verification` of each board with its own answer in `moves`, in order. */
export async function verifyMany<ReturnsErrors extends boolean = false>(
  boards: Iterable<BoardLike>,
  moves: Iterable<Moves>,
  options: VerifyOptions & ManyOptions<Verification, ReturnsErrors> = {},
): Promise<Outcome<Verification, ReturnsErrors>[]> {
  const starts = expect.list("boards", boards);
  const answers = oneForEach("moves", moves, starts);
  return many(methods.verify.input, starts, options, ["moves"], async function* (requests) {
    for (const [index, request] of requests) {
      const outcome = await orItsError(async () => {
        request.moves = movesOf(`moves[${index}]`, answers[index]);
        return result(methods.verify.output, await only(replies(methods.verify, [request], options.signal)));
      }, options.signal);
      yield [index, outcome];
    }
  });
}

/** Answers the requests of one group in any order. Each goes by the index of its board. */
type Answerer<Request, T> = (requests: Map<number, Request>) => AsyncIterable<[number, T | Error]>;

function many<Schema extends DescMessage, T, ReturnsErrors extends boolean>(
  schema: Schema,
  given: Iterable<BoardLike>,
  options: ManyOptions<T, ReturnsErrors> & { goal?: GoalLike },
  without: string[],
  answer: Answerer<MessageShape<Schema>, T>,
): Promise<Outcome<T, ReturnsErrors>[]> {
  async function* results(): AsyncGenerator<Outcome<T, ReturnsErrors>> {
    const boards = expect.list("boards", given);
    const extra = ["goals", "returnExceptions", "onResult"];
    const template = await request(schema, options, { without: ["board", ...without], extra });
    const { returnExceptions = false, onResult, signal } = options;
    expect.boolean("returnExceptions", returnExceptions);
    expect.callback("onResult", onResult);
    const goals = options.goals === undefined ? undefined : oneForEach("goals", options.goals, boards);
    if (goals && options.goal !== undefined) throw new TypeError("give goal or goals, not both");
    signal?.throwIfAborted();

    const requestFor = async (index: number): Promise<MessageShape<Schema>> => {
      const board = boardOf(`boards[${index}]`, boards[index]);
      if (!goals) return { ...template, board };
      const goal = goalOf(`goals[${index}]`, goals[index]);
      await readGroups(goal, goals[index], signal);
      return { ...template, board, goal };
    };

    let index = 0;
    const outcomes = inOrder(schema, boards.length, (at) => orItsError(() => requestFor(at), signal), answer);
    for await (const outcome of outcomes) {
      if (outcome instanceof Error && !returnExceptions) throw outcome;
      onResult?.(outcome as Outcome<T, ReturnsErrors>, index++);
      yield outcome as Outcome<T, ReturnsErrors>;
    }
  }
  return collect(results());
}

async function* inOrder<Schema extends DescMessage, T>(
  schema: Schema,
  count: number,
  requestFor: (index: number) => Promise<MessageShape<Schema> | Error>,
  answer: Answerer<MessageShape<Schema>, T>,
): AsyncGenerator<T | Error> {
  // The outcomes that have come, and wait for those before them.
  const early = new Map<number, T | Error>();
  let next = 0;
  function* due(): Generator<T | Error> {
    for (let outcome = early.get(next); outcome; outcome = early.get(next)) {
      early.delete(next++);
      yield outcome;
    }
  }

  while (next < count) {
    const requests = new Map<number, MessageShape<Schema>>();
    const end = Math.min(count, next + GROUP_SIZE);
    let bytes = 0;
    for (let index = next; index < end && bytes < GROUP_BYTES; index++) {
      const request = await requestFor(index);
      if (request instanceof Error) {
        early.set(index, request);
      } else {
        requests.set(index, request);
        bytes += toBinary(schema, request).length;
      }
    }
    yield* due();
    for await (const [index, outcome] of answer(requests)) {
      early.set(index, outcome);
      yield* due();
    }
  }
}

/** Gives what fails one board in the place of its result. What would fail every board is thrown. */
async function orItsError<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T | Error> {
  try {
    return await work();
  } catch (error) {
    signal?.throwIfAborted();
    const isItsOwn = error instanceof SlidedError || error instanceof TypeError || error instanceof RangeError;
    if (isItsOwn && !(error instanceof UnavailableError)) return error;
    throw error;
  }
}

function oneForEach<T>(name: string, given: Iterable<T>, boards: unknown[]): T[] {
  const values = expect.list(name, given);
  if (values.length === boards.length) return values;
  throw new RangeError(`${name} has ${values.length} items, and boards has ${boards.length}`);
}

function itemError(error: ItemError): SlidedError {
  const { lowerBound, bestLength, bestMoves, proofTimeLeft } = error;
  const proofTimeLeftMs = proofTimeLeft && milliseconds(proofTimeLeft);
  return errorOf(error, { lowerBound, bestLength, bestMoves: bestMoves || undefined, proofTimeLeftMs });
}
