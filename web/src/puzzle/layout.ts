import { BLANK, Board, cellAt, type Cell, type Size } from "./board";

/** For each named arrangement, the place of a cell in the order of the tiles. The last place is the blank's. */
const PLACES = {
  "blank-last": ({ x, y }, { width }) => y * width + x,
  "blank-first": ({ x, y }, { width, height }) => (y * width + x || width * height) - 1,
  spiral: placeInSpiral,
  snake: ({ x, y }, { width }) => y * width + (y % 2 === 0 ? x : width - 1 - x),
} satisfies Record<string, (cell: Cell, size: Size) => number>;

export type Layout = keyof typeof PLACES;

export const LAYOUTS = Object.keys(PLACES) as Layout[];
export const DEFAULT_LAYOUT = "blank-last";

export function arrange(layout: Layout, size: Size): Board {
  const cells = size.width * size.height;
  const tiles = Array.from({ length: cells }, (_, index) => {
    const tile = PLACES[layout](cellAt(size, index), size) + 1;
    return tile === cells ? BLANK : tile;
  });
  return new Board(size.width, size.height, tiles);
}

/** Counts the cells outside the cell's ring, then goes clockwise round that ring. */
function placeInSpiral(cell: Cell, size: Size): number {
  const ring = Math.min(cell.x, cell.y, size.width - 1 - cell.x, size.height - 1 - cell.y);
  const [x, y] = [cell.x - ring, cell.y - ring];
  const [width, height] = [size.width - 2 * ring, size.height - 2 * ring];
  const outside = size.width * size.height - width * height;
  return outside + (y === 0 || x === width - 1 ? x + y : 2 * (width + height - 2) - x - y);
}
