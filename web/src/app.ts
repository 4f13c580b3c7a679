/**
 * Joins the page's layers, each of which knows only those before it: `puzzle` has plain values, `daemon`
 * makes the calls, `state` holds what changes as signals, and `view` ties those to index.html.
 */

import { signal } from "@preact/signals-core";
import { Daemon } from "./daemon/daemon";
import { Dealer } from "./state/dealer";
import { Game } from "./state/game";
import { Hints } from "./state/hints";
import { Solver } from "./state/solver";
import { mountComplaint } from "./view/complaint";
import { mountEditor } from "./view/editor";
import { mountKeys } from "./view/keys";
import { mountObstacle } from "./view/obstacle";
import { mountPlayer } from "./view/player";
import { mountSearch } from "./view/search";
import { mountSetup } from "./view/setup";
import { mountAddress, mountExports } from "./view/sharing";
import { mountTable } from "./view/table";
import { TokenDialog } from "./view/token";

// Relative to the page, so that a proxy may serve both under any path.
const daemon = new Daemon(new URL(".", location.href).href, new TokenDialog());
const complaint = signal("");
const game = new Game();
const dealer = new Dealer(game, daemon, complaint);
const hints = new Hints(game, daemon, complaint);
const solver = new Solver(game, daemon, complaint);

mountComplaint(complaint);
mountTable(game, hints, solver);
mountSetup(game, dealer);
mountObstacle(game, dealer);
mountEditor(game, dealer);
mountSearch(game, solver);
mountPlayer(solver.playback);
mountExports(game, daemon, complaint);
mountKeys(game);
mountAddress(game, dealer);
