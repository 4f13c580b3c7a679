import { computed } from "@preact/signals";
import { Connection } from "../daemon/connection";
import { Daemon } from "../daemon/daemon";
import type { Game } from "../puzzle/game";
import { Editor } from "./editor";
import { Games } from "./games";
import { Hints } from "./hints";
import { lookUp } from "./lookup";
import { Notices } from "./notices";
import { lookUpPar } from "./par";
import { Playback } from "./playback";
import { Preview } from "./preview";
import { Reviewer } from "./reviewer";
import { Setup } from "./setup";
import { Solver } from "./solver";
import { TokenPrompt } from "./token";

export type Model = ReturnType<typeof createModel>;

/** All that the page knows. `games` is the record of play, and every other part reads it or adds to it. */
export function createModel(baseUrl: string, saved: readonly Game[]) {
  const token = new TokenPrompt();
  const connection = new Connection(baseUrl, token);
  const daemon = new Daemon(connection);
  const games = new Games(saved);
  const core = { games, daemon, notices: new Notices(games, connection) };

  const setup = new Setup(core);
  const playback = new Playback(games);
  const obstacle = lookUp(core, (puzzle, signal) => daemon.check(puzzle, signal));

  return {
    ...core,
    token,
    connection,
    setup,
    playback,
    obstacle,
    par: lookUpPar(core),
    /** Whether there is a solution to look for. */
    solvable: computed(() => !games.solved.value && !obstacle.value),
    hints: new Hints(core),
    solver: new Solver(core, playback),
    reviewer: new Reviewer(core),
    preview: new Preview(games, setup),
    editor: new Editor(core, setup),
  };
}
