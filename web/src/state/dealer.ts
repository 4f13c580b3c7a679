import type { Daemon } from "../daemon/daemon";
import { sameSize, type Board, type Size } from "../puzzle/board";
import type { Link } from "../puzzle/link";
import { DEFAULT_LAYOUT, layoutNamed, type Goal, type Layout } from "../puzzle/puzzle";
import { Errand, type Complaint } from "./errand";
import type { Game } from "./game";

/** Every way to begin a game. Each says whether it did. */
export class Dealer {
  readonly #errand;
  readonly busy;

  constructor(
    private readonly game: Game,
    private readonly daemon: Daemon,
    complaint: Complaint,
  ) {
    this.#errand = new Errand(complaint);
    this.busy = this.#errand.busy;
  }

  mix(size: Size, layout?: Layout, distance?: number): Promise<boolean> {
    return this.#errand.run(async (signal) => {
      const goal = await this.#goal(size, layout, signal);
      this.game.begin({ start: await this.daemon.scramble(size, goal.board, distance, signal), goal });
    });
  }

  /** Changes the size or the goal. A position under way is kept if it fits. */
  arrange(size: Size, layout?: Layout): Promise<boolean> {
    return this.#errand.run(async (signal) => {
      const goal = await this.#goal(size, layout, signal);
      const board = this.game.board.value;
      await this.#begin(sameSize(board, size) && !this.game.solved.value ? board : goal.board, goal, signal);
    });
  }

  /** Takes a board as a person typed it. */
  enter(text: string, complaint?: Complaint): Promise<boolean> {
    return this.#errand.run(async (signal) => {
      // A bare list does not show its shape, so it takes the present one if it has as many tiles.
      const present = this.game.board.value;
      const fits = /^[\d ,]+$/.test(text.trim()) && text.match(/\d+/g)?.length === present.tiles.length;
      const board = await this.daemon.read(text, fits ? present : undefined, signal);
      await this.#begin(board, await this.#goal(board, this.game.goal.value.layout, signal), signal);
    }, complaint);
  }

  follow(link: Link): Promise<boolean> {
    return this.#errand.run(async (signal) => {
      const board = await this.daemon.read(link.board, link.size, signal);
      const layout = layoutNamed(link.goal);
      const goal = layout
        ? await this.#goal(board, layout, signal)
        : { board: await this.daemon.read(link.goal, board, signal) };
      await this.#begin(board, goal, signal);
    });
  }

  repair(tiles: readonly [number, number]): Promise<boolean> {
    const { board, goal } = this.game;
    return this.#errand.run((signal) => this.#begin(board.value.swapping(tiles), goal.value, signal));
  }

  adoptAsGoal(): Promise<boolean> {
    const board = this.game.board.value;
    return this.#errand.run((signal) => this.#begin(board, { board }, signal));
  }

  async #begin(start: Board, goal: Goal, signal: AbortSignal): Promise<void> {
    this.game.begin({ start, goal, obstacle: await this.daemon.check(start, goal.board, signal) });
  }

  /** The goal of a layout. With none, it is the present goal if that fits. */
  async #goal(size: Size, layout: Layout | undefined, signal: AbortSignal): Promise<Goal> {
    const present = this.game.goal.value;
    if (present.layout === layout && sameSize(present.board, size)) return present;
    layout ??= DEFAULT_LAYOUT;
    // The one board at distance 0 is the goal itself, so the page need not know how layouts run.
    return { layout, board: await this.daemon.scramble(size, layout, 0, signal) };
  }
}
