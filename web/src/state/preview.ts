import { computed, signal } from "@preact/signals";
import { BLANK, type Cell } from "../puzzle/board";
import type { Goal } from "../puzzle/goal";
import { FREE, marking } from "../puzzle/grouping";
import { DIRECTIONS, type Direction } from "../puzzle/moves";
import type { Games } from "./games";
import type { Setup } from "./setup";

/** The goal in the board's place: to look at, or to mark the tiles that matter. */
export class Preview {
  readonly goal = computed((): Goal | undefined => {
    const { goal } = this.games.puzzle.value;
    const marked = this.marked.value;
    if (marked) return goal.withGrouping(marking(goal.board, (tile) => marked.has(tile)));
    return this.#looking.value ? goal : undefined;
  });
  /** The tiles marked so far, while they are being marked. They outlast a change of the goal or the size. */
  readonly marked = computed((): ReadonlySet<number> | undefined => {
    const cells = this.games.board.value.tiles.length;
    return this.#marked.value && new Set([...this.#marked.value].filter((tile) => tile < cells));
  });
  /** The tile that the keyboard would mark, once the keyboard has been used. */
  readonly cursor = signal<number | undefined>(undefined);
  readonly #marked = signal<ReadonlySet<number> | undefined>(undefined);
  readonly #looking = signal(false);

  constructor(
    private readonly games: Games,
    private readonly setup: Setup,
  ) {
    games.current.subscribe(() => {
      this.#looking.value = false;
      this.cursor.value = undefined;
    });
  }

  toggle(): void {
    if (this.goal.value) this.close();
    else this.#looking.value = true;
  }

  /** Starts from the tiles that matter now, if only some do. */
  beginMarking(): void {
    const { goal } = this.games.puzzle.value;
    this.#marked.value = new Set(goal.groups.includes(FREE) ? goal.markedTiles : []);
  }

  /** Marks a tile, or takes its mark away. */
  mark(tile: number): void {
    if (!this.#marked.value || tile === BLANK) return;
    const marked = new Set(this.#marked.value);
    if (!marked.delete(tile)) marked.add(tile);
    this.#marked.value = marked;
  }

  markAtCursor(): void {
    this.cursor.value ??= this.#tileAt({ x: 0, y: 0 });
    this.mark(this.cursor.value ?? BLANK);
  }

  /** The first step only shows the cursor, in the first cell. */
  moveCursor(direction: Direction): void {
    const cursor = this.cursor.value;
    const { dx, dy } = DIRECTIONS[direction];
    const from = cursor === undefined ? { x: -dx, y: -dy } : this.games.puzzle.value.goal.board.find(cursor);
    this.cursor.value = this.#tileAt({ x: from.x + dx, y: from.y + dy }) ?? cursor;
  }

  clearMarks(): void {
    this.#marked.value = new Set();
  }

  acceptMarks(): void {
    if (this.goal.value) this.setup.aimAt(this.goal.value, () => this.close());
  }

  close(): void {
    this.#looking.value = false;
    this.#marked.value = undefined;
    this.cursor.value = undefined;
  }

  #tileAt(cell: Cell): number | undefined {
    return this.games.puzzle.value.goal.board.tileAt(cell);
  }
}
