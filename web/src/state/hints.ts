import { computed, signal } from "@preact/signals";
import type { Solution } from "../daemon/messages";
import type { Game } from "../puzzle/game";
import { between } from "../puzzle/moves";
import type { Core } from "./core";
import { Task } from "./task";

/** The hint for the present position, once it is asked for. */
export class Hints {
  readonly current = computed(() => {
    const last = this.#last.value;
    if (last?.game !== this.core.games.current.value) return undefined;
    const [move] = last.game.board.trace(last.plan.moves.slice(0, 1));
    return move && { move, plan: last.plan };
  });
  /** Its plan is passed back with the next request, so that following hints never goes round in circles. */
  readonly #last = signal<{ game: Game; plan: Solution } | undefined>(undefined);
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    core.games.current.subscribe(() => this.#task.cancel());
  }

  ask(): Promise<boolean> {
    return this.#task.run({ label: "Looking for a hint" }, async (signal) => {
      const [game, last] = [this.core.games.current.value, this.#last.value];
      const since =
        last?.game.puzzle === game.puzzle
          ? { plan: last.plan.moves, played: between(last.game.played, game.played) }
          : { plan: "", played: "" };
      this.#last.value = { game, plan: await this.core.daemon.hint(game.board, game.puzzle.goal, since, signal) };
    });
  }
}
