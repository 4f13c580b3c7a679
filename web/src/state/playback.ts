import { computed, signal } from "@preact/signals";
import type { Game } from "../puzzle/game";
import type { Games } from "./games";

/** In moves a second. */
export const SPEEDS = [0.5, 1, 2, 5, 20, 100, 1000, 10_000, 100_000];
/** Up to this speed, a person can make each move on a real puzzle. */
const FASTEST_FOLLOWED = 2;
/** Unless a speed is chosen, it is the slowest of the others that shows the line within this time. */
const SHOWING_SECONDS = 30;
/** A hidden tab gets no frames, and should not leap ahead when it is shown again. */
const LONGEST_FRAME_MS = 100;

/** Moves the current game along its line. Any other change to the game pauses it. */
export class Playback {
  readonly playing = signal(false);
  readonly chosenSpeed = signal<number | undefined>(undefined);
  readonly speed = computed(() => {
    const { length } = this.games.current.value;
    const fitting = SPEEDS.find((speed) => speed > FASTEST_FOLLOWED && length <= speed * SHOWING_SECONDS);
    return this.chosenSpeed.value ?? fitting ?? Math.max(...SPEEDS);
  });
  /** The next move of a solution on the board, unless it is played too fast to follow. */
  readonly cue = computed(() => {
    const game = this.games.current.value;
    const isFast = this.playing.value && this.speed.value > FASTEST_FOLLOWED;
    return game.solution && !isFast ? game.nextMove : undefined;
  });
  /** The game as playback left it. */
  #shown?: Game;
  #frame = 0;

  constructor(private readonly games: Games) {
    games.puzzle.subscribe(() => (this.chosenSpeed.value = undefined));
    games.current.subscribe((game) => {
      if (game !== this.#shown) this.pause();
    });
  }

  /** Plays on, or if it is at the end, from the beginning of the solution or the game. */
  play(): void {
    this.pause();
    const game = this.games.current.value;
    this.#show(game.place === game.line.length ? game.at(game.solution?.from ?? 0) : game);
    this.playing.value = true;
    this.#advance(performance.now(), 0);
  }

  pause(): void {
    cancelAnimationFrame(this.#frame);
    this.playing.value = false;
    this.#shown = undefined;
  }

  /** `owed` is the fraction of a move that earlier frames left over. */
  #advance(since: number, owed: number): void {
    this.#frame = requestAnimationFrame((now) => {
      const seconds = Math.min(Math.max(now - since, 0), LONGEST_FRAME_MS) / 1000;
      const due = owed + seconds * this.speed.value;
      const game = this.games.current.value;
      const next = game.stepping(Math.floor(due));
      this.#show(next);
      if (next.place === next.line.length) this.pause();
      else this.#advance(now, due % 1);
    });
  }

  #show(game: Game): void {
    this.#shown = game;
    this.games.show(game);
  }
}
