import { computed, signal } from "@preact/signals";
import { BLANK } from "../puzzle/board";
import type { Goal } from "../puzzle/goal";
import { FREE, marking } from "../puzzle/grouping";
import type { Games } from "./games";
import type { Setup } from "./setup";

/** The goal in the board's place: to look at, or to mark the tiles that matter. */
export class Preview {
  readonly goal = computed((): Goal | undefined => {
    const [{ goal }, marked] = [this.games.puzzle.value, this.marked.value];
    if (marked) return goal.withGrouping(marking(goal.board, (tile) => marked.has(tile)));
    return this.#looking.value ? goal : undefined;
  });
  /** The tiles marked so far, while they are being marked. */
  readonly marked = signal<ReadonlySet<number> | undefined>(undefined);
  readonly #looking = signal(false);

  constructor(
    private readonly games: Games,
    private readonly setup: Setup,
  ) {
    games.current.subscribe(() => this.close());
  }

  toggle(): void {
    if (this.goal.value) this.close();
    else this.#looking.value = true;
  }

  /** Starts from the tiles that matter now, if only some do. */
  beginMarking(): void {
    const { goal } = this.games.puzzle.value;
    const tiles = goal.groups.includes(FREE) ? goal.board.tiles : [];
    this.marked.value = new Set(tiles.filter((tile) => goal.groupOf(tile) !== FREE && tile !== BLANK));
  }

  mark(tile: number): void {
    if (!this.marked.value || tile === BLANK) return;
    const marked = new Set(this.marked.value);
    if (!marked.delete(tile)) marked.add(tile);
    this.marked.value = marked;
  }

  acceptMarks(): void {
    if (this.goal.value) void this.setup.aimAt(this.goal.value);
  }

  close(): void {
    this.#looking.value = false;
    this.marked.value = undefined;
  }
}
