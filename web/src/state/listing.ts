import { signal } from "@preact/signals";
import type { Notation } from "../service/messages";
import { BadInput } from "../puzzle/bad-input";
import type { Game } from "../puzzle/game";
import { linkWithMoves, MOST_LINKED } from "../puzzle/link";
import type { Core } from "./core";
import { Task } from "./task";

export type ListForm = Notation | "link";

/** The dialog that gives as text the solution on the board or, if there is none, the game's moves. */
export class Listing {
  readonly form = signal<ListForm>("tile-direction");
  /** It is empty until it has been written. */
  readonly text = signal("");
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    core.games.line.subscribe(() => {
      if (core.dialogs.current.value === "listing") this.open();
    });
  }

  open(form = this.form.value): void {
    this.form.value = form;
    this.text.value = "";
    this.core.dialogs.open("listing");
    this.#task.run({ label: "Writing the moves" }, async (signal) => {
      const text = await this.#write(this.core.games.current.value, form, signal);
      signal.throwIfAborted();
      this.text.value = text;
    });
  }

  close(): void {
    this.#task.cancel();
    this.core.dialogs.cancel();
  }

  async #write(game: Game, form: ListForm, signal: AbortSignal): Promise<string> {
    if (form === "link") {
      const fragment = linkWithMoves(game);
      if (!fragment) throw new BadInput("form", `a link holds at most ${MOST_LINKED.toLocaleString("en")} moves`);
      return new URL(fragment, location.href).href;
    }
    const { board, ahead } = game.at(game.solution?.from ?? 0);
    return form === "tile-direction" ? ahead : this.core.service.writeMoves(ahead, form, board, signal);
  }
}
