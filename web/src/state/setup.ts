import { computed, signal } from "@preact/signals";
import { MIX_SECONDS } from "../daemon/daemon";
import type { Notation } from "../daemon/messages";
import { BadInput } from "../puzzle/bad-input";
import { playable, sameSize, type Board, type Size } from "../puzzle/board";
import { Game, type Puzzle } from "../puzzle/game";
import type { Goal } from "../puzzle/goal";
import { isLink, readGoal, readLink } from "../puzzle/link";
import type { Core } from "./core";
import { Reader } from "./reader";
import { Task } from "./task";

/** The API's limit. */
const MAX_DISTANCE = 10_000;
/** Half of the boards of 2x1 are solved, and all of 1x1, so Mix tries often but not for ever. */
const MOST_MIXES = 30;
/** Directions, with any counts and separators. */
const MOVE_LETTERS = /^\s*[udlr←↑→↓][udlr←↑→↓\d\s,]*$/i;

/** A game to put on the board, and anything that was done to make it which the player should know. */
interface Outcome {
  readonly game: Game;
  readonly note?: string;
}

type Work = (signal: AbortSignal) => Promise<Outcome>;

/** Every way to begin a game. Those that wait for the daemon say whether they did. */
export class Setup {
  /** The size and goal for the controls to show: those on their way, or else those in play. */
  readonly goal = computed(
    () => (this.busy.value ? this.#wanted.value : undefined) ?? this.core.games.puzzle.value.goal,
  );
  /** How many moves from the goal Mix deals a board, as it was typed. Empty means any. */
  readonly distance = signal("");
  readonly busy;
  readonly #wanted = signal<Goal | undefined>(undefined);
  readonly #task;

  constructor(private readonly core: Core) {
    this.#task = new Task(core.notices);
    this.busy = this.#task.busy;
    // Whoever plays on has given up waiting for another game.
    core.games.current.subscribe(() => this.cancel());
  }

  cancel(): void {
    this.#task.cancel();
  }

  mix(): Promise<boolean> {
    const [goal, distance] = [this.goal.value, this.distance.value.trim()];
    const wait = distance ? { label: `Looking for a board at distance ${distance}`, seconds: MIX_SECONDS } : "Mixing";
    return this.#run(wait, goal, async (signal) => {
      return { game: Game.begin(await this.#scramble(goal, distance ? readDistance(distance) : undefined, signal)) };
    });
  }

  resize(sides: Partial<Size>): void {
    const goal = this.goal.value;
    try {
      const size = playable({ width: goal.board.width, height: goal.board.height, ...sides });
      if (!sameSize(size, goal.board)) void this.aimAt(goal.withSize(size));
    } catch (error) {
      this.core.notices.fail(error);
    }
  }

  aimAt(goal: Goal): Promise<boolean> {
    return this.#run("Setting up the board", goal, (signal) => this.#towards(goal, signal));
  }

  /** Makes the present position the goal. */
  adopt(): void {
    const { board, puzzle } = this.core.games.current.value;
    this.#begin({ start: board, goal: puzzle.goal.withArrangement(board) });
  }

  /** Begins the same puzzle anew, as another game. */
  restart(): void {
    this.#begin(this.core.games.puzzle.value);
  }

  swap(tiles: readonly [number, number]): void {
    const { board, puzzle } = this.core.games.current.value;
    this.#begin({ start: board.swapping(tiles), goal: puzzle.goal });
  }

  /** Opens a link, with a mixed board if it has none. */
  follow(address: string, id?: string): Promise<boolean> {
    return this.#run("Opening the board", undefined, async (signal) => {
      const { start, goal } = await new Reader(this.core.daemon, signal).link(readLink(address));
      return { game: Game.begin(start ? { start, goal } : await this.#scramble(goal, undefined, signal), id) };
    });
  }

  /** Takes a board or a link. Text that is neither may still be a scramble. */
  enterBoard(text: string): Promise<boolean> {
    if (isLink(text)) return this.follow(text);
    const { goal } = this.core.games.puzzle.value;
    return this.#run("Reading the board", undefined, async (signal) => {
      try {
        const start = await new Reader(this.core.daemon, signal).board(text, impliedSize(text, goal.board));
        return { game: Game.begin({ start, goal: goal.withSize(start) }) };
      } catch (error) {
        if (!(error instanceof BadInput) || !MOVE_LETTERS.test(text)) throw error;
        const note = "Read as a scramble from the goal, in which each letter says where a tile goes.";
        return { game: await this.#scrambleBy(text, "tile-direction", signal), note };
      }
    });
  }

  enterGoal(text: string): Promise<boolean> {
    const { board, grouping } = this.core.games.puzzle.value.goal;
    return this.#run("Reading the goal", undefined, async (signal) => {
      const named = typeof grouping === "string" ? grouping : undefined;
      return this.#towards(await new Reader(this.core.daemon, signal).goal(readGoal(text), board, named), signal);
    });
  }

  /** Takes a board as the moves that make it from the goal. */
  enterScramble(text: string, notation: Notation): Promise<boolean> {
    return this.#run("Reading the moves", undefined, async (signal) => {
      return { game: await this.#scrambleBy(text, notation, signal) };
    });
  }

  /** Plays moves from the present position. */
  enterMoves(text: string, notation: Notation): Promise<boolean> {
    return this.#run("Reading the moves", undefined, async (signal) => {
      const game = this.core.games.current.value;
      return { game: game.playing(await this.core.daemon.readMoves(text, notation, game.board, signal)) };
    });
  }

  #begin(puzzle: Puzzle): void {
    this.core.games.show(Game.begin(puzzle));
  }

  #run(wait: string | { label: string; seconds: number }, wanted: Goal | undefined, work: Work): Promise<boolean> {
    return this.#task.run(typeof wait === "string" ? { label: wait } : wait, async (signal) => {
      this.#wanted.value = wanted;
      const { game, note } = await work(signal);
      signal.throwIfAborted();
      this.core.games.show(game);
      if (note) this.core.notices.note(note);
    });
  }

  /** A game with another goal, from the present position or the nearest that can reach it. */
  async #towards(goal: Goal, signal: AbortSignal): Promise<Outcome> {
    const start = this.core.games.current.value.board;
    if (!sameSize(start, goal.board)) return { game: Game.begin(await this.#scramble(goal, undefined, signal)) };
    const obstacle = await this.core.daemon.check({ start, goal }, signal);
    if (!obstacle) return { game: Game.begin({ start, goal }) };
    if (obstacle.repair) {
      const note = `Tiles ${obstacle.repair.join(" and ")} were swapped, so that the board can reach this goal.`;
      return { game: Game.begin({ start: start.swapping(obstacle.repair), goal }), note };
    }
    const note = "The board could not reach this goal, so it was mixed.";
    return { game: Game.begin(await this.#scramble(goal, undefined, signal)), note };
  }

  /** A puzzle that is solvable and not yet solved, where there is such a thing. */
  async #scramble(goal: Goal, distance: number | undefined, signal: AbortSignal): Promise<Puzzle> {
    const { daemon } = this.core;
    if (distance !== undefined) return { start: await daemon.scramble(goal, distance, signal), goal };
    for (let tries = 1; ; tries++) {
      // The board can reach the whole goal too, so that play can go on after one stage.
      const start = await daemon.scramble(goal.withGrouping("none"), undefined, signal);
      if (!goal.isMetBy(start) || tries === MOST_MIXES) return { start, goal };
    }
  }

  async #scrambleBy(text: string, notation: Notation, signal: AbortSignal): Promise<Game> {
    const { goal } = this.core.games.puzzle.value;
    const moves = await this.core.daemon.readMoves(text, notation, goal.board, signal);
    return Game.begin({ start: goal.board.after(moves), goal });
  }
}

function readDistance(text: string): number {
  const distance = Number(text);
  if (Number.isInteger(distance) && distance >= 1 && distance <= MAX_DISTANCE) return distance;
  throw new BadInput("distance", `it must be a whole number from 1 to ${MAX_DISTANCE}`);
}

/** A bare list does not show its shape, so it takes the present one if it has as many tiles. */
function impliedSize(text: string, present: Board): Size | undefined {
  return /^[\d ,]+$/.test(text.trim()) && text.match(/\d+/g)?.length === present.tiles.length ? present : undefined;
}
