import type { Service } from "../service/service";
import { TimeRanOut } from "../service/failure";
import { BadInput } from "../puzzle/bad-input";
import { sameSize, type Board } from "../puzzle/board";
import type { Puzzle } from "../puzzle/game";
import type { Goal } from "../puzzle/goal";
import type { Metric } from "../puzzle/metric";

/** Half of the boards of 2x1 are solved, and all of 1x1, so Mix tries often but not for ever. */
const MOST_MIXES = 30;

/** A puzzle, and anything that was done to make it which the player should know. */
export interface Deal {
  readonly puzzle: Puzzle;
  readonly note?: string;
}

/** Finds boards that can reach a goal. A mixed one can reach it without its groups too, so that play can go on after a stage. */
export class Dealer {
  constructor(
    private readonly service: Service,
    private readonly goal: Goal,
    private readonly metric: Metric,
    private readonly signal: AbortSignal,
  ) {}

  /** The board, or the nearest to it that can reach the goal. */
  async from(board: Board): Promise<Deal> {
    if (!sameSize(board, this.goal.board)) return this.mixed();
    const obstacle = await this.service.check(this.#puzzle(board), this.signal);
    if (!obstacle) return { puzzle: this.#puzzle(board) };
    if (obstacle.repair) {
      const note = `Tiles ${obstacle.repair.join(" and ")} were swapped, so that the board can reach this goal.`;
      return { puzzle: this.#puzzle(board.swapping(obstacle.repair)), note };
    }
    return { ...(await this.mixed()), note: "The board could not reach this goal, so it was mixed." };
  }

  /** Any board that is not yet solved, where there is such a thing. */
  async mixed(): Promise<Deal> {
    const whole = this.goal.withGrouping("none");
    for (let tries = 1; ; tries++) {
      const start = await this.service.scramble(whole, this.metric, undefined, this.signal);
      if (!this.goal.isMetBy(start) || tries === MOST_MIXES) return { puzzle: this.#puzzle(start) };
    }
  }

  async atDistance(distance: number): Promise<Deal> {
    const { service, goal, metric, signal } = this;
    const whole = goal.withGrouping("none");
    const alike = goal.alikeTiles();
    for (let tries = 1; ; tries++) {
      const dealt = await service.scramble(goal, metric, distance, signal).catch((error: unknown) => {
        throw error instanceof TimeRanOut ? new BadInput("distance", "no such board was found in time") : error;
      });
      if (!goal.grouped || tries === MOST_MIXES) return { puzzle: this.#puzzle(dealt) };
      // Swapping two tiles of one group changes the board's parity, and not its distance.
      for (const start of alike ? [dealt, dealt.swapping(alike)] : [dealt]) {
        if (!(await service.check({ start, goal: whole, metric }, signal))) return { puzzle: this.#puzzle(start) };
      }
    }
  }

  #puzzle(start: Board): Puzzle {
    return { start, goal: this.goal, metric: this.metric };
  }
}
