import type { Service } from "../service/service";
import { BadInput } from "../puzzle/bad-input";
import { Board, DEFAULT_SIZE, type Size } from "../puzzle/board";
import type { Game } from "../puzzle/game";
import { Goal } from "../puzzle/goal";
import { marking, type Grouping } from "../puzzle/grouping";
import type { Link } from "../puzzle/link";
import type { Moves } from "../puzzle/moves";
import { fillWildcards } from "../puzzle/text";

/** Reads what a person gave. The page's own links need no service, and any other form of a board or of moves does. */
export class Reader {
  constructor(
    private readonly service: Service,
    private readonly signal: AbortSignal,
  ) {}

  /** Gives a new game the moves and the solution of a link. Anyone can write a link, so it proves nothing. */
  async line(link: Link, begun: Game): Promise<Game> {
    const game = begun.playing(await this.#moves(link.moves ?? "", begun.board));
    if (link.solution === undefined) return game;
    const moves = await this.#moves(link.solution, game.board);
    if (!game.playing(moves).solved) throw new BadInput("solution", "its moves do not end at the goal");
    return game.solving({ moves, lowerBound: 0 });
  }

  async board(text: string, size: Size | undefined): Promise<Board> {
    const board = (size && Board.parse(text, size)) ?? (await this.service.readBoard(text, size, this.signal));
    this.signal.throwIfAborted();
    return board;
  }

  /** Wildcards in the goal's text take the place of `grouping`. */
  async goal(given: Link["goal"], size: Size | undefined, grouping: Grouping = "none"): Promise<Goal> {
    if (typeof given === "string") return grouped(new Goal(size ?? DEFAULT_SIZE, given), grouping);
    const { text, filled } = fillWildcards(given.text);
    const board = await this.board(text, size).catch(blaming("goal"));
    // In a text with no other blank, the highest number is the blank.
    const free = new Set(filled.map((number) => number % board.tiles.length));
    return grouped(new Goal(board, board), free.size > 0 ? marking(board, (tile) => !free.has(tile)) : grouping);
  }

  async #moves(text: string, board: Board): Promise<Moves> {
    if (/^[UDLR]*$/.test(text) && board.allows(text)) return text;
    return this.service.readMoves(text, "tile-direction", board, this.signal).catch(blaming("link's list of moves"));
  }
}

/** Gives a refusal another subject. Its place is dropped, since the text that was sent is not the one that was typed. */
function blaming(subject: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof BadInput ? new BadInput(subject, error.reason) : error;
  };
}

function grouped(goal: Goal, grouping: Grouping): Goal {
  const cells = goal.board.tiles.length;
  if (typeof grouping !== "string" && grouping.length !== cells) {
    throw new BadInput("grouping", `it has ${grouping.length} numbers, and the board has ${cells} cells`);
  }
  return goal.withGrouping(grouping);
}
