// Usage: npm start [ADDRESS]. Streams a solution, follows hints, and meets an unsolvable board.

import { readFileSync } from "node:fs";
import { type CallOptions, Metadata, type ServiceError, credentials, status } from "@grpc/grpc-js";
import { Board, Notation } from "./gen/slided/v1/puzzle.js";
import { HintRequest, type HintResponse, SolveRequest, type SolveResponse, SolverServiceClient } from "./gen/slided/v1/solver.js";

const SERVICE_CONFIG = new URL("../../deploy/service-config.json", import.meta.url);
const TIMEOUT_MS = 30_000;

// Unlike a timer that cancels the call, a deadline reaches the daemon, which answers before it with what it has.
function withDeadline(): CallOptions {
  return { deadline: Date.now() + TIMEOUT_MS };
}

async function solve(solver: SolverServiceClient, board: Board): Promise<void> {
  const replies: AsyncIterable<SolveResponse> = solver.solve(SolveRequest.create({ board }), withDeadline());
  try {
    for await (const { event } of replies) {
      switch (event?.$case) {
        case "progress":
          console.error(`at least ${event.value.lowerBound} moves`);
          break;
        case "move":
          console.log(`move ${event.value.number}: tile ${event.value.tile}`);
          break;
        case "summary":
          console.log(`${event.value.moves} is ${event.value.optimal ? "optimal" : "the best found"}`);
          break;
      }
    }
  } catch (error) {
    // UNSOLVABLE is the only reason that comes with this code.
    if (!(isServiceError(error) && error.code === status.FAILED_PRECONDITION)) throw error;
    console.log(`unsolvable: ${error.details}`);
  }
}

function isServiceError(error: unknown): error is ServiceError {
  return error instanceof Error && "code" in error && "details" in error;
}

function hint(solver: SolverServiceClient, request: HintRequest): Promise<HintResponse> {
  return new Promise((resolve, reject) => {
    solver.hint(request, new Metadata(), withDeadline(), (error, reply) => (error ? reject(error) : resolve(reply)));
  });
}

async function followHints(solver: SolverServiceClient, board: Board): Promise<void> {
  let request = HintRequest.create({ board, notation: Notation.NOTATION_TILE_NUMBERS });
  for (;;) {
    const { move, summary } = await hint(solver, request);
    if (!move || !summary) return;
    console.log(`hint: tile ${move.tile}, ${summary.length} to go`);
    board = { ...board, tiles: board.tiles.map((tile) => (tile === 0 ? move.tile : tile === move.tile ? 0 : tile)) };
    // With the plan passed on, any replica carries on from where the last one stopped.
    request = { ...request, board, plan: summary.moves, played: String(move.tile) };
  }
}

const address = process.argv[2] ?? "127.0.0.1:50051";
const solver = new SolverServiceClient(address, credentials.createInsecure(), {
  "grpc.service_config": readFileSync(SERVICE_CONFIG, "utf8"),
});
try {
  const board = Board.create({ width: 3, height: 3, tiles: [4, 1, 3, 7, 2, 6, 0, 5, 8] });
  await solve(solver, board);
  await followHints(solver, board);
  await solve(solver, Board.create({ text: "1 2 3/4 5 6/8 7 0" }));
} finally {
  solver.close();
}
