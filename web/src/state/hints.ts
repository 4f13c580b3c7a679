import { signal } from "@preact/signals-core";
import type { Daemon, Hint } from "../daemon/daemon";
import { between, type Moves } from "../puzzle/moves";
import { Errand, type Complaint } from "./errand";
import type { Game } from "./game";

/** The hint for the present position, once it is asked for. */
export class Hints {
  readonly current = signal<Hint | undefined>(undefined);
  readonly #errand;
  /** Passed back with the next request, so that following hints never goes round in circles. */
  #last?: { readonly plan: Moves; readonly after: Moves };

  constructor(
    private readonly game: Game,
    private readonly daemon: Daemon,
    complaint: Complaint,
  ) {
    this.#errand = new Errand(complaint);
    game.puzzle.subscribe(() => {
      this.#last = undefined;
      this.#withdraw();
    });
    game.board.subscribe(() => this.#withdraw());
  }

  async ask(): Promise<void> {
    const { board, goal, played } = this.game;
    const since = { plan: this.#last?.plan ?? "", played: this.#last ? between(this.#last.after, played.value) : "" };
    await this.#errand.run(async (signal) => {
      const hint = await this.daemon.hint(board.value, goal.value.board, since, signal);
      this.#last = { plan: hint.plan, after: played.value };
      this.current.value = hint;
    });
  }

  #withdraw(): void {
    this.#errand.cancel();
    this.current.value = undefined;
  }
}
