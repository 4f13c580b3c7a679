import { Connection, type Backend } from "../service/connection";
import { Service } from "../service/service";
import type { Game } from "../puzzle/game";
import { Dialogs } from "./dialogs";
import { Editor } from "./editor";
import { Games } from "./games";
import { Hints } from "./hints";
import { Listing } from "./listing";
import { Notices } from "./notices";
import { followPar } from "./par";
import { Placer } from "./placer";
import { Play } from "./play";
import { Playback } from "./playback";
import { Preview } from "./preview";
import { Reviewer } from "./reviewer";
import { Setup } from "./setup";
import { Solvability } from "./solvability";
import { Solver } from "./solver";
import { TokenPrompt } from "./token";

export type Model = ReturnType<typeof createModel>;

/** All that the page knows. `games` is the record of play, and every other part reads it or adds to it. */
export function createModel(backend: Backend, saved: readonly Game[]) {
  const token = new TokenPrompt();
  const connection = new Connection(backend, token);
  const games = new Games(saved);
  const notices = new Notices(games, connection);
  const core = { games, service: new Service(connection), notices, dialogs: new Dialogs(notices) };

  const setup = new Setup(core);
  const editor = new Editor(core, setup);
  const playback = new Playback(games);
  const hints = new Hints(core);
  const reviewer = new Reviewer(core);

  return {
    ...core,
    token,
    connection,
    setup,
    editor,
    playback,
    hints,
    reviewer,
    play: new Play(core),
    solvability: new Solvability(core),
    par: followPar(core, hints, reviewer),
    solver: new Solver(core, playback),
    preview: new Preview(games, setup),
    placer: new Placer(core, setup, editor),
    listing: new Listing(core),
  };
}
