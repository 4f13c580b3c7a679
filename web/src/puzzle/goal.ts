import { BLANK, Board, sameSize, type Size } from "./board";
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

  /** The tiles that matter, in the order of their cells. */
  get markedTiles(): number[] {
    return this.board.tiles.filter((tile) => tile !== BLANK && this.groupOf(tile) !== FREE);
  }

  /** Two tiles of one group, if there are such. */
  alikeTiles(): readonly [number, number] | undefined {
    const firsts = new Map<number, number>();
    for (const tile of this.board.tiles.filter((tile) => tile !== BLANK)) {
      const first = firsts.get(this.groupOf(tile));
      if (first !== undefined) return [first, tile];
      firsts.set(this.groupOf(tile), tile);
    }
    return undefined;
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
    return this.#carriedTo(new Goal(this.board, arrangement));
  }

  withGrouping(grouping: Grouping): Goal {
    return new Goal(this.board, this.arrangement, grouping);
  }

  /** A layout carries over to another size. An arrangement that was given cell by cell cannot. */
  withSize(size: Size): Goal {
    if (sameSize(size, this.board)) return this;
    return this.#carriedTo(new Goal(size, typeof this.arrangement === "string" ? this.arrangement : undefined));
  }

  /** Gives this grouping to another goal. One with a name keeps its cells. In any other, each tile keeps its group. */
  #carriedTo(other: Goal): Goal {
    if (typeof this.grouping === "string") return other.withGrouping(this.grouping);
    const groups = other.board.tiles.map((tile) => (tile < this.groups.length ? this.groupOf(tile) : FREE));
    const carried = other.withGrouping(groups);
    return carried.markedTiles.length > 0 ? carried : other;
  }
}
