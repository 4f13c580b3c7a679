import { batch, computed, signal } from "@preact/signals";
import { GRADE_SECONDS, type Grade } from "../service/service";
import { Game } from "../puzzle/game";
import type { Core } from "./core";
import { Task } from "./task";

/** Neither of its games is in the record. */
export interface Review extends Grade {
  /** The player's own moves, at their end. */
  readonly own: Game;
  /** The best solution, unless the player's is as short. */
  readonly better?: Game;
}

/**
 * Has the player's moves judged, and shows them in a view over their game. A move off either of the
 * review's lines begins another game, and Back returns from that to the review.
 */
export class Reviewer {
  readonly current = computed(() => (this.core.games.viewing.value ? this.#last.value : undefined));
  /** The mistake that the next move on the board makes, if it makes one. */
  readonly mistake = computed(() => {
    const review = this.current.value;
    const { id, place } = this.core.games.current.value;
    return review?.own.id === id ? review.mistakes.find((mistake) => mistake.place === place) : undefined;
  });
  readonly #last = signal<Review | undefined>(undefined);
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    core.games.puzzle.subscribe(() => this.#task.cancel());
    core.games.line.subscribe(() => this.#task.cancel());
  }

  review(): void {
    this.#task.run({ label: "Reviewing your moves", seconds: GRADE_SECONDS }, async (signal) => {
      const { games, service } = this.core;
      const { puzzle, ownMoves } = games.recorded.value;
      const grade = await service.grade(puzzle, ownMoves, signal);
      const own = Game.begin(puzzle).playing(ownMoves);
      const better = !own.solved || grade.best.length < own.length ? Game.begin(puzzle).solving(grade.best) : undefined;
      batch(() => {
        this.#last.value = { ...grade, own, better };
        games.view(own);
      });
    });
  }

  /** Goes to just before the next mistake, or the first after the last. */
  nextMistake(): void {
    const review = this.current.value;
    const { id, place } = this.core.games.current.value;
    const later = review?.mistakes.find((mistake) => id === review.own.id && mistake.place > place);
    const mistake = later ?? review?.mistakes[0];
    if (review && mistake) this.core.games.view(review.own.at(mistake.place));
  }

  close(): void {
    this.core.games.view(undefined);
  }
}
