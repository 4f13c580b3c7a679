import { BLANK, sameSize, type Board } from "../puzzle/board";

/** When more tiles than this move at once they jump, because each slide costs the browser a layer. */
const MOST_SLIDING = 150;

/** Draws a board as one element a tile, and touches only the tiles that have moved. */
export class Tray {
  /** By tile number. The blank's is never attached. */
  #tiles: HTMLElement[] = [];
  #shown?: { readonly board: Board; readonly goal: Board };
  #marked: HTMLElement[] = [];

  constructor(private readonly root: HTMLElement) {}

  show(board: Board, goal: Board): void {
    const shown = this.#shown;
    if (!shown || !sameSize(shown.board, board)) this.#build(board);
    if (shown?.goal !== goal) this.#tint(goal);
    const before = shown?.goal === goal ? shown.board.tiles : [];

    let moved = 0;
    board.tiles.forEach((number, index) => {
      const tile = this.#tiles[number];
      if (!tile || before[index] === number) return;
      const { x, y } = board.cell(index);
      tile.style.transform = `translate(${100 * x}%, ${100 * y}%)`;
      tile.classList.toggle("home", goal.tiles[index] === number);
      moved++;
    });
    this.root.classList.toggle("jumping", moved > MOST_SLIDING);
    this.#shown = { board, goal };
  }

  /** Marks these tiles and no others. board.css says how each mark looks. */
  mark(numbers: readonly number[], mark: string): void {
    for (const tile of this.#marked) delete tile.dataset.mark;
    this.#marked = numbers.flatMap((number) => this.#tiles[number] ?? []);
    for (const tile of this.#marked) tile.dataset.mark = mark;
  }

  /** The number of the tile that an event landed on. */
  tileAt({ target }: Event): number | undefined {
    return target instanceof HTMLElement && target.dataset.tile ? Number(target.dataset.tile) : undefined;
  }

  #build({ width, height, tiles }: Board): void {
    this.#tiles = tiles.map((_, number) => {
      const tile = document.createElement("div");
      tile.className = "tile";
      tile.dataset.tile = tile.textContent = String(number);
      return tile;
    });
    this.root.style.setProperty("--columns", String(width));
    this.root.style.setProperty("--rows", String(height));
    this.root.style.setProperty("--digits", String(String(tiles.length - 1).length));
    this.root.classList.toggle("dense", Math.max(width, height) > 12);
    this.root.replaceChildren(...this.#tiles.filter((_, number) => number !== BLANK));
  }

  /** Colours each tile by where it belongs, so that a solved board is one even gradient. */
  #tint(goal: Board): void {
    const diagonal = Math.max(goal.width + goal.height - 2, 1);
    goal.tiles.forEach((number, index) => {
      const { x, y } = goal.cell(index);
      this.#tiles[number]?.style.setProperty("--tint", ((x + y) / diagonal).toFixed(3));
    });
  }
}
