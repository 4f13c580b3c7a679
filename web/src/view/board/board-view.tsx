import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import type { Board } from "../../puzzle/board";
import { useModel } from "../context";
import type { Scene } from "./scene";

/** Screen readers are given the tiles of boards up to this size. */
const MOST_SPOKEN = 100;
/** A board with more columns than this, or than it has rows, gets all the width that there is. */
const WIDEST_SQUARE = 15;

/** Gives the scene's canvas its place on the page, and its words. */
export function BoardView({ scene }: { scene: Scene }): VNode {
  const { games, setup, preview } = useModel();
  const { camera } = scene;
  const goal = preview.goal.value;
  const board = goal?.board ?? games.board.value;
  return (
    <div
      id="board"
      ref={useCallback((frame: HTMLElement | null) => frame?.append(scene.canvas), [scene])}
      style={{ "--tallness": board.height / board.width }}
      role="application"
      tabIndex={0}
      aria-label={describe(goal ? "Goal" : "Board", board)}
      aria-describedby="keys"
      aria-busy={setup.busy.value}
      data-wide={board.width > Math.min(board.height, WIDEST_SQUARE) ? "" : undefined}
      data-zoom={camera.zoomed.value ? "in" : camera.zoomable.value ? "out" : undefined}
    />
  );
}

function describe(name: string, board: Board): string {
  const rows = board.tiles.length <= MOST_SPOKEN ? board.rows().map((row) => row.join(" ")) : [];
  return [`${name}, ${board.width} by ${board.height}`, ...rows].join("; ");
}
