import { Board, sameSize, type Size } from "./board";
import { FREE, groupsOf, type Grouping } from "./grouping";
import { arrange, DEFAULT_LAYOUT, type Layout } from "./layout";

/** The arrangement to reach. It is met when every cell holds a tile of that cell's group. */
export class Goal {
  readonly board: Board;
  /** By cell. */
  readonly groups: readonly number[];
  /** By tile, the index of its cell. */
  readonly #homes: number[];

  constructor(
    size: Size,
    readonly arrangement: Layout | Board = DEFAULT_LAYOUT,
    readonly grouping: Grouping = "none",
  ) {
    this.board = arrangement instanceof Board ? arrangement : arrange(arrangement, size);
    this.groups = groupsOf(this.board, grouping);
    this.#homes = new Array<number>(this.groups.length);
    this.board.tiles.forEach((tile, index) => (this.#homes[tile] = index));
  }

  get grouped(): boolean {
    return this.grouping !== "none";
  }

  homeOf(tile: number): number {
    return this.#homes[tile] ?? 0;
  }

  groupOf(tile: number): number {
    return this.groups[this.homeOf(tile)] ?? FREE;
  }

  accepts(tile: number, index: number): boolean {
    return this.groupOf(tile) === this.groups[index];
  }

  isMetBy(board: Board): boolean {
    return board.tiles.every((tile, index) => this.accepts(tile, index));
  }

  withArrangement(arrangement: Layout | Board): Goal {
    return new Goal(this.board, arrangement, this.grouping);
  }

  withGrouping(grouping: Grouping): Goal {
    return new Goal(this.board, this.arrangement, grouping);
  }

  /** What has a name carries over to another size. What was given cell by cell cannot. */
  withSize(size: Size): Goal {
    if (sameSize(size, this.board)) return this;
    const named = <T>(choice: T) => (typeof choice === "string" ? choice : undefined);
    return new Goal(size, named(this.arrangement), named(this.grouping));
  }
}
