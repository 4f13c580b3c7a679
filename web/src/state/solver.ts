import { batch, computed, signal } from "@preact/signals-core";
import type { Daemon, Solution, SolveObserver } from "../daemon/daemon";
import type { Bounds } from "../daemon/messages";
import { Errand, type Complaint } from "./errand";
import type { Game } from "./game";
import { Playback } from "./playback";

export type Stage =
  | { readonly name: "idle" | "searching" | "cancelled" }
  | { readonly name: "receiving"; readonly moves: number }
  | { readonly name: "found"; readonly solution: Solution; readonly playback: Playback };

/** A Solve call and its outcome, which last until the game goes another way. */
export class Solver {
  readonly stage = signal<Stage>({ name: "idle" });
  /** The bounds as they were reported, oldest first. */
  readonly history = signal<readonly Bounds[]>([]);
  readonly playback = computed(() => (this.stage.value.name === "found" ? this.stage.value.playback : undefined));
  readonly #errand;
  readonly busy;

  constructor(
    private readonly game: Game,
    private readonly daemon: Daemon,
    complaint: Complaint,
  ) {
    this.#errand = new Errand(complaint);
    this.busy = this.#errand.busy;
    game.puzzle.subscribe(() => this.#reset());
    game.played.subscribe(() => {
      if (!this.playback.value?.isOnCourse()) this.#reset();
    });
  }

  /** Says whether a solution came. */
  solve(seconds: number): Promise<boolean> {
    const observer: SolveObserver = {
      progress: (bounds) => (this.history.value = [...this.history.value, bounds]),
      received: (moves) => (this.stage.value = { name: "receiving", moves }),
    };
    const { board, goal } = this.game;
    this.#reset();
    return this.#errand.run(async (signal) => {
      this.stage.value = { name: "searching" };
      try {
        const solution = await this.daemon.solve(board.value, goal.value.board, seconds, observer, signal);
        observer.progress(solution.bounds);
        this.stage.value = { name: "found", solution, playback: new Playback(this.game, solution.moves) };
      } catch (error) {
        if (!signal.aborted) this.stage.value = { name: "idle" };
        throw error;
      }
    });
  }

  cancel(): void {
    this.#errand.cancel();
    this.stage.value = { name: "cancelled" };
  }

  #reset(): void {
    batch(() => {
      this.#errand.cancel();
      this.playback.value?.pause();
      this.stage.value = { name: "idle" };
      this.history.value = [];
    });
  }
}
