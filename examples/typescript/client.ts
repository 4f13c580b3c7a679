// Usage: npm start [ADDRESS]. Streams a solution, follows hints, and meets an unsolvable board.

import { readFileSync } from "node:fs";
import { ClientError, Status, createChannel, createClient } from "nice-grpc";
import { Board, Notation } from "./gen/slided/v1/puzzle.js";
import { type SolverServiceClient, SolverServiceDefinition } from "./gen/slided/v1/solver.js";

const SERVICE_CONFIG = new URL("../../deploy/service-config.json", import.meta.url);
const TIMEOUT_MS = 30_000;

async function solve(solver: SolverServiceClient, board: Board): Promise<void> {
  try {
    for await (const { event } of solver.solve({ board }, { signal: AbortSignal.timeout(TIMEOUT_MS) })) {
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
    if (!(error instanceof ClientError && error.code === Status.FAILED_PRECONDITION)) throw error;
    console.log(`unsolvable: ${error.details}`);
  }
}

async function followHints(solver: SolverServiceClient, board: Board): Promise<void> {
  let request = { board, notation: Notation.NOTATION_TILE_NUMBERS, plan: "", played: "" };
  for (;;) {
    const { move, summary } = await solver.hint(request, { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!move || !summary) return;
    console.log(`hint: tile ${move.tile}, ${summary.length} to go`);
    const tiles = request.board.tiles.map((tile) => (tile === 0 ? move.tile : tile === move.tile ? 0 : tile));
    // With the plan passed on, any replica carries on from where the last one stopped.
    request = { ...request, board: { ...board, tiles }, plan: summary.moves, played: String(move.tile) };
  }
}

const address = process.argv[2] ?? "127.0.0.1:50051";
const channel = createChannel(address, undefined, { "grpc.service_config": readFileSync(SERVICE_CONFIG, "utf8") });
try {
  const solver: SolverServiceClient = createClient(SolverServiceDefinition, channel);
  const board = Board.create({ width: 3, height: 3, tiles: [4, 1, 3, 7, 2, 6, 0, 5, 8] });
  await solve(solver, board);
  await followHints(solver, board);
  await solve(solver, Board.create({ text: "1 2 3/4 5 6/8 7 0" }));
} finally {
  channel.close();
}
