import { sameSize, type Board, type Cell } from "../../puzzle/board";
import type { Offsets } from "./paint";

/** When more tiles than this move at once they jump, since no eye could follow them. */
const MOST_SLIDING = 150;

/** The tiles that are on their way to their cells. */
export class Slides {
  #offsets: Offsets = new Map();
  #began = 0;
  #ms = 0;

  /** Sends tiles from where they are drawn on one board to their cells on another, in `ms`. */
  begin(from: Board, to: Board, ms: number): void {
    const offsets = new Map(this.at(performance.now()));
    const moved = sameSize(from, to) ? to.tiles.filter((tile, index) => tile !== from.tiles[index]) : undefined;
    if (!moved || moved.length > MOST_SLIDING || ms === 0) {
      offsets.clear();
    } else {
      for (const tile of moved) {
        const [was, is] = [from.find(tile), to.find(tile)];
        const { x, y } = offsets.get(tile) ?? { x: 0, y: 0 };
        offsets.set(tile, { x: x + was.x - is.x, y: y + was.y - is.y });
      }
    }
    this.#offsets = offsets;
    this.#began = performance.now();
    this.#ms = ms;
  }

  /** It is empty once all have arrived. */
  at(now: number): Offsets {
    const elapsed = now - this.#began;
    if (elapsed >= this.#ms) return new Map();
    const left = (1 - elapsed / this.#ms) ** 2;
    return new Map<number, Cell>([...this.#offsets].map(([tile, { x, y }]) => [tile, { x: x * left, y: y * left }]));
  }
}
