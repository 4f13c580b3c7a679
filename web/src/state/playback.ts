import { computed, signal } from "@preact/signals-core";
import type { Moves } from "../puzzle/moves";
import type { Game } from "./game";

/** In moves a second. */
export const SPEEDS = [2, 5, 20, 100, 1000, 10_000];
/** A solution starts at the slowest speed that shows it within this time, the first speed aside. */
const SHOWING_SECONDS = 30;
/** A hidden tab gets no frames, and should not leap ahead when it is shown again. */
const LONGEST_FRAME_MS = 100;

/**
 * Plays a solution on a game. Its place is read from the game's own moves, so Undo steps back and a
 * player who makes the next move by hand steps forward.
 */
export class Playback {
  readonly playing = signal(false);
  readonly speed;
  readonly length;
  /** How many of the solution's moves are made. */
  readonly place = computed(() => this.game.played.value.length - this.#start);
  /** The moves before the solution, then the solution. */
  readonly #course: Moves;
  readonly #start: number;
  #frame = 0;

  constructor(
    private readonly game: Game,
    moves: Moves,
  ) {
    this.#start = game.played.value.length;
    this.#course = game.played.value + moves;
    this.length = moves.length;
    const fitting = SPEEDS.slice(1).find((speed) => moves.length <= speed * SHOWING_SECONDS);
    this.speed = signal(fitting ?? Math.max(...SPEEDS));
  }

  /** Whether the game is still somewhere along the solution. */
  isOnCourse(): boolean {
    const played = this.game.played.value;
    return played.length >= this.#start && this.#course.startsWith(played);
  }

  /** Plays on, or from the beginning if it is at the end. */
  play(): void {
    this.pause();
    if (this.place.value === this.length) this.#go(0);
    this.playing.value = true;
    this.#advance(performance.now(), 0);
  }

  pause(): void {
    cancelAnimationFrame(this.#frame);
    this.playing.value = false;
  }

  /** Pauses at a place, or at the nearest that there is. */
  seek(place: number): void {
    this.pause();
    this.#go(place);
  }

  /** `owed` is the fraction of a move that earlier frames left over. */
  #advance(since: number, owed: number): void {
    const expected = this.place.value;
    this.#frame = requestAnimationFrame((now) => {
      const due = owed + (clamp(now - since, LONGEST_FRAME_MS) / 1000) * this.speed.value;
      const interrupted = this.place.value !== expected;
      if (!interrupted) this.#go(expected + Math.floor(due));
      if (interrupted || this.place.value === this.length) this.pause();
      else this.#advance(now, due % 1);
    });
  }

  #go(place: number): void {
    const [from, to] = [this.game.played.value.length, this.#start + clamp(place, this.length)];
    if (to < from) this.game.undo(from - to);
    else this.game.play(this.#course.slice(from, to));
  }
}

function clamp(value: number, max: number): number {
  return Math.min(Math.max(value, 0), max);
}
