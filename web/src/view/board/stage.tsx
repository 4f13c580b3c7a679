import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import type { Board } from "../../puzzle/board";
import { useModel } from "../context";
import type { Scene } from "./scene";

/** Screen readers are given the tiles of boards up to this size. */
const MOST_SPOKEN = 100;
/** A board with more columns than this, or than it has rows, gets all the width that there is. */
const WIDEST_SQUARE = 15;
/** How Shift and an arrow move the board, in cells. */
const PANS: Partial<Record<string, readonly [number, number]>> = {
  ArrowUp: [0, 3],
  ArrowDown: [0, -3],
  ArrowLeft: [3, 0],
  ArrowRight: [-3, 0],
};

/** The board. Only a click or a tap acts on it, so a scroll, a drag or a pinch never makes a move. */
export function Stage({ scene }: { scene: Scene }): VNode {
  const { games, setup, preview } = useModel();
  const { camera } = scene;
  const goal = preview.goal.value;
  const board = goal?.board ?? games.board.value;

  const press = (event: MouseEvent) => {
    const tile = scene.tileAt(event.offsetX, event.offsetY);
    if (tile === undefined) return;
    if (goal) preview.mark(tile);
    else games.play(games.board.value.push(tile));
  };
  const pan = (event: KeyboardEvent) => {
    const cells = event.shiftKey ? PANS[event.key] : undefined;
    if (cells) camera.pan(...cells);
  };

  return (
    <div
      id="board"
      ref={useCallback((stage: HTMLElement | null) => stage?.append(scene.canvas), [scene])}
      style={{ "--tallness": board.height / board.width }}
      role="application"
      tabIndex={0}
      aria-label={describe(goal ? "Goal" : "Board", board)}
      aria-describedby="keys"
      aria-busy={setup.busy.value}
      data-wide={board.width > Math.min(board.height, WIDEST_SQUARE) ? "" : undefined}
      data-zoom={camera.zoomed.value ? "in" : camera.zoomable.value ? "out" : undefined}
      onClick={press}
      onKeyDown={pan}
    />
  );
}

function describe(name: string, board: Board): string {
  const rows = board.tiles.length <= MOST_SPOKEN ? board.rows().map((row) => row.join(" ")) : [];
  return [`${name}, ${board.width} by ${board.height}`, ...rows].join("; ");
}
