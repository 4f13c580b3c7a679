import { computed, signal } from "@preact/signals";
import type { Puzzle } from "../puzzle/game";
import type { Core } from "./core";
import { lookUp } from "./lookup";

/**
 * What keeps the board from its goal, if anything does. Such a board was most likely entered wrongly, and a swap
 * would solve some other puzzle than the player's. So a swap is offered only once they say that the board is right.
 */
export class Solvability {
  readonly obstacle;
  readonly confirmed = computed(() => this.#confirmed.value === this.core.games.puzzle.value);
  readonly repair = computed(() => (this.confirmed.value ? this.obstacle.value?.repair : undefined));
  /** Whether there is a solution to look for. */
  readonly isOpen = computed(() => !this.core.games.solved.value && !this.obstacle.value);
  readonly #confirmed = signal<Puzzle | undefined>(undefined);

  constructor(private readonly core: Core) {
    this.obstacle = lookUp(core, (puzzle, signal) => core.service.check(puzzle, signal));
  }

  confirm(): void {
    this.#confirmed.value = this.core.games.puzzle.value;
  }
}
