import { computed, signal } from "@preact/signals";
import { BLANK, Board, DEFAULT_SIZE, type Size } from "../puzzle/board";
import type { Core } from "./core";
import type { Editor } from "./editor";
import type { Setup } from "./setup";

/** The sides on offer. The cells of a larger board would be too small to tap on a phone. */
export const PLACEABLE_SIDES = [2, 3, 4, 5, 6, 7, 8, 9, 10];

/** A board that is being filled. Each empty cell holds the blank. */
interface Draft extends Size {
  readonly tiles: readonly number[];
}

/** The dialog in which a board is entered by tapping the cell of each tile in turn. Its draft stays until it is used. */
export class Placer {
  readonly draft = signal(empty(DEFAULT_SIZE));
  /** The lowest tile that is not yet placed. */
  readonly next = computed(() => {
    const { tiles } = this.draft.value;
    return [...tiles.keys()].find((tile) => tile !== BLANK && !tiles.includes(tile));
  });
  readonly isEmpty = computed(() => this.draft.value.tiles.every((tile) => tile === BLANK));

  constructor(
    private readonly core: Core,
    private readonly setup: Setup,
    private readonly editor: Editor,
  ) {}

  open(): void {
    const board = this.core.games.board.value;
    if (this.isEmpty.value && isPlaceable(board)) this.draft.value = empty(board);
    this.core.dialogs.open("placer");
  }

  /** Opens the board that the game began with, or the dialog for text if the board is too large for this one. */
  correct(): void {
    const { start } = this.core.games.puzzle.value;
    if (isPlaceable(start)) {
      this.draft.value = start;
      this.core.dialogs.open("placer");
    } else {
      this.editor.open("board");
    }
  }

  /** Empties the board, which may change its size. */
  reset(sides: Partial<Size> = {}): void {
    this.draft.value = empty({ ...this.draft.value, ...sides });
  }

  /** Puts the next tile in an empty cell, or takes a tile out of its cell. */
  press(cell: number): void {
    const { width, height, tiles } = this.draft.value;
    const tile = tiles[cell] === BLANK ? (this.next.value ?? BLANK) : BLANK;
    this.draft.value = { width, height, tiles: tiles.map((other, index) => (index === cell ? tile : other)) };
  }

  /** All the tiles must have been placed. */
  submit(): void {
    const { width, height, tiles } = this.draft.value;
    this.setup.startFrom(new Board(width, height, tiles));
    this.core.dialogs.finish();
    this.reset();
  }
}

function empty({ width, height }: Size): Draft {
  return { width, height, tiles: new Array<number>(width * height).fill(BLANK) };
}

function isPlaceable({ width, height }: Size): boolean {
  return PLACEABLE_SIDES.includes(width) && PLACEABLE_SIDES.includes(height);
}
