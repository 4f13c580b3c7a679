import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { Code, ConnectError, createClient, type CallOptions, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Notation } from "../generated/slided/v1/puzzle_pb";
import { Quality, Solvability, SolverService } from "../generated/slided/v1/solver_pb";
import type { Board, Size } from "../puzzle/board";
import type { Direction, Moves } from "../puzzle/moves";
import type { Layout, Obstacle } from "../puzzle/puzzle";
import { boardMessage, goalMessage, readBoard, readBounds, readDirection, required, type Bounds } from "./messages";

/** Short enough to feel immediate. */
const HINT_TIME = durationFromMs(250);
/** A large distance can take hours to prove, and a person should hear so sooner. */
const MIX_TIME = durationFromMs(10_000);
/** Buffered messages arrive without a pause, so a long solution stops this often for the page to draw. */
const MOVES_BETWEEN_PAUSES = 1000;

export interface Credentials {
  readonly token: string | undefined;
  /** Asks for another token, and says whether one was given. */
  renew(): Promise<boolean>;
}

export interface Hint {
  readonly tile: number;
  readonly direction: Direction;
  readonly bounds: Bounds;
  readonly plan: Moves;
}

export interface Solution {
  readonly moves: Moves;
  readonly bounds: Bounds;
  readonly optimal: boolean;
}

export interface SolveObserver {
  progress(bounds: Bounds): void;
  received(moves: number): void;
}

/** The daemon's calls, over gRPC-Web, in the page's own types. */
export class Daemon {
  readonly #client;

  constructor(
    baseUrl: string,
    private readonly credentials: Credentials,
  ) {
    // A proxy may rewrite Host, and the daemon would then take its own page for a foreign one.
    const nameHost: Interceptor = (next) => (request) => {
      request.header.set("x-forwarded-host", new URL(request.url).host);
      return next(request);
    };
    this.#client = createClient(SolverService, createGrpcWebTransport({ baseUrl, interceptors: [nameHost] }));
  }

  /** Reads a board as a person typed it. */
  async read(text: string, size: Size | undefined, signal: AbortSignal): Promise<Board> {
    const board = { text, width: size?.width, height: size?.height };
    const reply = await this.#call(signal, (options) => this.#client.check({ board }, options));
    return readBoard(reply.board);
  }

  /** What keeps a board from its goal, if anything does. */
  async check(board: Board, goal: Board, signal: AbortSignal): Promise<Obstacle | undefined> {
    const request = { board: boardMessage(board), goal: goalMessage(goal) };
    const reply = await this.#call(signal, (options) => this.#client.check(request, options));
    if (reply.solvability === Solvability.SOLVABLE) return undefined;
    const [a, b] = reply.repair;
    return { explanation: reply.explanation, repair: a && b ? [a, b] : undefined };
  }

  /** A solvable board exactly `distance` moves from the goal, or with no distance, any. */
  scramble(size: Size, goal: Layout | Board, distance: number | undefined, signal: AbortSignal): Promise<Board> {
    const request = {
      width: size.width,
      height: size.height,
      goal: goalMessage(goal),
      minDistance: distance,
      maxDistance: distance,
      timeLimit: MIX_TIME,
    };
    return this.#call(signal, async (options) => {
      let board;
      for await (const reply of this.#client.scramble(request, options)) board = reply.board;
      return readBoard(board);
    });
  }

  /** The next move of an unsolved board, given the last hint's plan and what was played since. */
  async hint(board: Board, goal: Board, since: { plan: Moves; played: Moves }, signal: AbortSignal): Promise<Hint> {
    const request = { board: boardMessage(board), goal: goalMessage(goal), timeLimit: HINT_TIME, ...since };
    const reply = await this.#call(signal, (options) => this.#client.hint(request, options));
    const [move, summary] = [required(reply.move, "move"), required(reply.summary, "summary")];
    return { tile: move.tile, direction: readDirection(move), bounds: readBounds(summary), plan: summary.moves };
  }

  /** The shortest solution that a search of up to `seconds` finds. */
  solve(board: Board, goal: Board, seconds: number, observer: SolveObserver, signal: AbortSignal): Promise<Solution> {
    const request = {
      board: boardMessage(board),
      goal: goalMessage(goal),
      quality: Quality.BEST,
      timeLimit: durationFromMs(seconds * 1000),
      notation: Notation.NONE,
    };
    return this.#call(signal, async (options) => {
      let moves = "";
      let solution: Solution | undefined;
      for await (const { event } of this.#client.solve(request, options)) {
        signal.throwIfAborted();
        if (event.case === "progress") {
          observer.progress(readBounds(event.value));
        } else if (event.case === "move") {
          moves += readDirection(event.value);
          if (moves.length % MOVES_BETWEEN_PAUSES === 0) {
            observer.received(moves.length);
            await new Promise((resume) => setTimeout(resume));
          }
        } else if (event.case === "summary") {
          solution = { moves, bounds: readBounds(event.value), optimal: event.value.optimal === true };
        }
      }
      return required(solution, "summary");
    });
  }

  /** The board as an SVG document. */
  async render(board: Board, signal: AbortSignal): Promise<string> {
    const reply = await this.#call(signal, (options) => this.#client.render({ board: boardMessage(board) }, options));
    return reply.svg;
  }

  /** Makes a call, and makes it again for each new token that follows a refusal. */
  async #call<T>(signal: AbortSignal, call: (options: CallOptions) => Promise<T>): Promise<T> {
    for (;;) {
      const { token } = this.credentials;
      try {
        const reply = await call({ signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
        signal.throwIfAborted();
        return reply;
      } catch (error) {
        const refused = error instanceof ConnectError && error.code === Code.Unauthenticated;
        if (!refused || !(await this.credentials.renew())) throw error;
      }
    }
  }
}
