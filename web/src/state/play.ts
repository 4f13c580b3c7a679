import type { Moves } from "../puzzle/moves";
import type { Core } from "./core";

/** The player's moves and Undo. Neither leaves a solution, a review or a game without a word. */
export class Play {
  constructor(private readonly core: Core) {}

  /** Makes moves, if they are legal. Any that would leave a solution or a review wait to be confirmed. */
  slide(moves: Moves): void {
    const { games, notices } = this.core;
    const game = games.current.value;
    if (!game.board.allows(moves)) return;
    const make = () => games.show(game.playing(moves));
    if (game.line.startsWith(moves, game.place)) make();
    else if (games.viewing.value) notices.note("That move leaves the review.", { label: "Try it", run: make });
    else if (game.solution) notices.note("That move leaves the solution.", { label: "Move anyway", run: make });
    else make();
  }

  /** Takes back a move or, before the first, the game itself. */
  undo(): void {
    const { games } = this.core;
    if (games.begun.value) games.step(-1);
    else this.#turnTo("earlier");
  }

  #turnTo(neighbour: "earlier" | "later"): void {
    const { games, notices } = this.core;
    const game = games[neighbour].value;
    if (!game) return;
    games.show(game);
    const action = { label: "Go forward", run: () => this.#turnTo("later") };
    if (games.later.value) notices.noteOnGame("This is an earlier game.", action);
  }
}
