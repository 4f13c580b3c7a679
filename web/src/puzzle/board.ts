import { BadInput } from "./bad-input";
import { placeAfter, type Metric } from "./metric";
import { DIRECTIONS, directions, type Direction, type Move, type Moves } from "./moves";

export const BLANK = 0;
/** The longest side that the service plays. */
export const MAX_SIDE = 100;
export const DEFAULT_SIZE: Size = { width: 4, height: 4 };

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Cell {
  readonly x: number;
  readonly y: number;
}

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

/** The size itself, if the page can play it. */
export function playable(size: Size): Size {
  if (![size.width, size.height].every((side) => Number.isInteger(side) && side >= 1 && side <= MAX_SIDE)) {
    throw new BadInput("size", `the page plays sides from 1 to ${MAX_SIDE}`);
  }
  return size;
}

export function cellAt({ width }: Size, index: number): Cell {
  return { x: index % width, y: Math.floor(index / width) };
}

/** An arrangement of tiles, row by row. It never changes: moves make new boards. */
export class Board implements Size {
  constructor(
    readonly width: number,
    readonly height: number,
    readonly tiles: readonly number[],
  ) {}

  /** Reads tiles parted by commas, as the page writes them. Any other text is for the service to read. */
  static parse(text: string, size: Size): Board | undefined {
    const tiles = /^\d+(,\d+)*$/.test(text) ? text.split(",").map(Number) : [];
    const cells = size.width * size.height;
    const whole = tiles.length === cells && new Set(tiles).size === cells && tiles.every((tile) => tile < cells);
    return whole ? new Board(size.width, size.height, tiles) : undefined;
  }

  find(tile: number): Cell {
    return cellAt(this, this.tiles.indexOf(tile));
  }

  /** There is none off the board. */
  tileAt({ x, y }: Cell): number | undefined {
    return x >= 0 && x < this.width ? this.tiles[y * this.width + x] : undefined;
  }

  rows(): number[][] {
    return Array.from({ length: this.height }, (_, y) => this.tiles.slice(y * this.width, (y + 1) * this.width));
  }

  allows(moves: Moves): boolean {
    let { x, y } = this.find(BLANK);
    for (const direction of directions(moves)) {
      x -= DIRECTIONS[direction].dx;
      y -= DIRECTIONS[direction].dy;
      if (this.tileAt({ x, y }) === undefined) return false;
    }
    return true;
  }

  /** The moves that push a tile towards the blank, with those between. None unless they are in line. */
  push(tile: number): Moves {
    const [from, to] = [this.find(tile), this.find(BLANK)];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (dy === 0) return (dx > 0 ? "R" : "L").repeat(Math.abs(dx));
    if (dx === 0) return (dy > 0 ? "D" : "U").repeat(Math.abs(dy));
    return "";
  }

  /** The board after some moves, all of which must be legal. `visit` is told of each tile that moves. */
  after(moves: Moves, visit?: (tile: number, direction: Direction) => void): Board {
    const tiles = [...this.tiles];
    let blank = tiles.indexOf(BLANK);
    for (const direction of directions(moves)) {
      const { dx, dy } = DIRECTIONS[direction];
      const from = blank - dx - dy * this.width;
      const tile = tiles[from];
      if (tile === undefined) throw new RangeError("A move leaves the board.");
      visit?.(tile, direction);
      tiles[blank] = tile;
      blank = from;
    }
    tiles[blank] = BLANK;
    return new Board(this.width, this.height, tiles);
  }

  /** Each of some legal moves in a metric, with the tile that makes it. */
  trace(moves: Moves, metric: Metric): Move[] {
    const traced: Move[] = [];
    this.after(moves, (tile, direction) => {
      const run = metric === "multi-tile" && traced.at(-1)?.direction === direction ? traced.pop() : undefined;
      traced.push({ tile, direction, count: 1 + (run?.count ?? 0) });
    });
    return traced;
  }

  firstMove(moves: Moves, metric: Metric): Move | undefined {
    return this.trace(moves.slice(0, placeAfter(moves, metric, 0, 1)), metric)[0];
  }

  swapping([a, b]: readonly [number, number]): Board {
    const swap = (tile: number) => (tile === a ? b : tile === b ? a : tile);
    return new Board(this.width, this.height, this.tiles.map(swap));
  }
}
