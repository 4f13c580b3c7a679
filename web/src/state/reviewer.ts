import { computed, signal } from "@preact/signals";
import { GRADE_SECONDS, type Grade } from "../daemon/daemon";
import { Game } from "../puzzle/game";
import type { Core } from "./core";
import { Task } from "./task";

export interface Review extends Grade {
  /** The game that was reviewed, at the end of the moves that were judged. */
  readonly own: Game;
  /** The best solution as a game of its own, unless the player's is as short. */
  readonly better?: Game;
}

/**
 * Has the moves played so far judged. The review shows while its game, or the better one, is on the board.
 * A move off either line is made on a copy, so Back returns to the game and its review.
 */
export class Reviewer {
  readonly current = computed(() => {
    const { games } = this.core;
    const review = this.#last.value;
    if (!review) return undefined;
    const reviewed = review.better ? [review.own, review.better] : [review.own];
    // Once either has gone on, showing it as it was reviewed would take those moves away.
    const areUnchanged = reviewed.every(({ id, line }) => (games.find(id)?.line ?? line) === line);
    return areUnchanged && reviewed.some(({ id }) => id === games.current.value.id) ? review : undefined;
  });
  /** The next move of the game's line, if it is a mistake. */
  readonly mistake = computed(() => {
    const [review, { line, place, board }] = [this.current.value, this.core.games.current.value];
    const next = review?.own.line === line && review.mistakes.includes(place) ? line.charAt(place) : "";
    return next ? board.trace(next)[0] : undefined;
  });
  readonly #last = signal<Review | undefined>(undefined);
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    core.games.puzzle.subscribe(() => this.#task.cancel());
    core.games.line.subscribe(() => this.#task.cancel());
  }

  review(): Promise<boolean> {
    return this.#task.run({ label: "Reviewing your moves", seconds: GRADE_SECONDS }, async (signal) => {
      const own = this.core.games.current.value;
      const grade = await this.core.daemon.grade(own.puzzle, own.played, signal);
      const improves = !own.solved || grade.best.moves.length < own.place;
      const better = improves ? Game.begin(own.puzzle).planning(grade.best.moves) : undefined;
      this.core.games.protect(own);
      this.#last.value = { ...grade, own, better };
    });
  }

  /** Goes to just before the next mistake, or the first after the last. */
  nextMistake(): void {
    const [review, { line, place }] = [this.current.value, this.core.games.current.value];
    const later = review?.mistakes.find((mistake) => line === review.own.line && mistake > place);
    const mistake = later ?? review?.mistakes[0];
    if (review && mistake !== undefined) this.core.games.show(review.own.at(mistake));
  }

  close(): void {
    this.#last.value = undefined;
  }
}
