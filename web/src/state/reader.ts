import type { Daemon } from "../daemon/daemon";
import { BadInput } from "../puzzle/bad-input";
import { Board, type Size } from "../puzzle/board";
import { Goal } from "../puzzle/goal";
import { marking, type Grouping } from "../puzzle/grouping";
import type { Link } from "../puzzle/link";
import { fillWildcards } from "../puzzle/text";

const DEFAULT_SIZE = { width: 4, height: 4 };

/** Reads what a person gave. The page's own links need no daemon, and any other form of a board does. */
export class Reader {
  constructor(
    private readonly daemon: Daemon,
    private readonly signal: AbortSignal,
  ) {}

  async link(link: Link): Promise<{ start?: Board; goal: Goal }> {
    const start = link.board === undefined ? undefined : await this.board(link.board, link.size);
    return { start, goal: await this.goal(link.goal, start ?? link.size, link.grouping) };
  }

  async board(text: string, size: Size | undefined): Promise<Board> {
    const board = (size && Board.parse(text, size)) ?? (await this.daemon.readBoard(text, size, this.signal));
    this.signal.throwIfAborted();
    return board;
  }

  /** Wildcards in the goal's text take the place of `grouping`. */
  async goal(given: Link["goal"], size: Size | undefined, grouping: Grouping = "none"): Promise<Goal> {
    if (typeof given === "string") return grouped(new Goal(size ?? DEFAULT_SIZE, given), grouping);
    const { text, free } = fillWildcards(given.text);
    const board = await this.board(text, size).catch((error: unknown) => {
      throw error instanceof BadInput ? new BadInput("goal", error.reason) : error;
    });
    return grouped(new Goal(board, board), free.size > 0 ? marking(board, (tile) => !free.has(tile)) : grouping);
  }
}

function grouped(goal: Goal, grouping: Grouping): Goal {
  const cells = goal.board.tiles.length;
  if (typeof grouping !== "string" && grouping.length !== cells) {
    throw new BadInput("grouping", `it has ${grouping.length} numbers, and the board has ${cells} cells`);
  }
  return goal.withGrouping(grouping);
}
