import { DIRECTIONS, directions, type Direction, type Moves } from "./moves";

export const BLANK = 0;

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

/** An arrangement of tiles, row by row. It never changes: moves make new boards. */
export class Board implements Size {
  constructor(
    readonly width: number,
    readonly height: number,
    readonly tiles: readonly number[],
  ) {}

  equals(other: Board): boolean {
    return sameSize(this, other) && this.tiles.every((tile, index) => tile === other.tiles[index]);
  }

  cell(index: number): Cell {
    return { x: index % this.width, y: Math.floor(index / this.width) };
  }

  rows(): number[][] {
    return Array.from({ length: this.height }, (_, y) => this.tiles.slice(y * this.width, (y + 1) * this.width));
  }

  allows(direction: Direction): boolean {
    const { dx, dy } = DIRECTIONS[direction];
    const blank = this.#blank();
    const [x, y] = [blank.x - dx, blank.y - dy];
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /** The moves that push a tile towards the blank, with those between. None unless they are in line. */
  push(tile: number): Moves {
    const [from, to] = [this.cell(this.tiles.indexOf(tile)), this.#blank()];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (dy === 0) return (dx > 0 ? "R" : "L").repeat(Math.abs(dx));
    if (dx === 0) return (dy > 0 ? "D" : "U").repeat(Math.abs(dy));
    return "";
  }

  /** The board after some moves, all of which must be legal. */
  after(moves: Moves): Board {
    const tiles = [...this.tiles];
    let blank = tiles.indexOf(BLANK);
    for (const direction of directions(moves)) {
      const { dx, dy } = DIRECTIONS[direction];
      const from = blank - dx - dy * this.width;
      tiles.copyWithin(blank, from, from + 1);
      blank = from;
    }
    tiles[blank] = BLANK;
    return new Board(this.width, this.height, tiles);
  }

  swapping([a, b]: readonly [number, number]): Board {
    const swap = (tile: number) => (tile === a ? b : tile === b ? a : tile);
    return new Board(this.width, this.height, this.tiles.map(swap));
  }

  #blank(): Cell {
    return this.cell(this.tiles.indexOf(BLANK));
  }
}
