import { computed, signal } from "@preact/signals";
import type { Game } from "../puzzle/game";
import { between, type Moves } from "../puzzle/moves";
import type { Solution } from "../puzzle/solution";
import type { Core } from "./core";
import { Task } from "./task";

/** The hint for the present position, once it is asked for. */
export class Hints {
  readonly current = computed(() => {
    const last = this.#last.value;
    if (last?.game !== this.core.games.current.value) return undefined;
    const move = last.game.board.firstMove(last.plan.moves, last.game.puzzle.metric);
    return move && { move, plan: last.plan };
  });
  /** Its plan is passed back with the next request, so that following hints never goes round in circles. */
  readonly #last = signal<{ game: Game; plan: Solution } | undefined>(undefined);
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    core.games.current.subscribe(() => this.#task.cancel());
  }

  ask(): void {
    this.#task.run({ label: "Looking for a hint" }, async (signal) => {
      const game = this.core.games.current.value;
      this.#last.value = { game, plan: await this.core.service.hint(game.remainder, this.#since(game), signal) };
    });
  }

  /** The plan to keep to, which is that of a solution on the board before any other, and the moves made since. */
  #since(game: Game): { plan: Moves; played: Moves } {
    const last = this.#last.value;
    if (game.solution) return { plan: game.ahead, played: "" };
    if (last?.game.puzzle !== game.puzzle) return { plan: "", played: "" };
    return { plan: last.plan.moves, played: between(last.game.played, game.played) };
  }
}
