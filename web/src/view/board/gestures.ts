/** Taps and drags on tiles. Nothing else that a pointer does, such as a scroll, a pan or a pinch, acts on one. */

import { DIRECTIONS, directions, type Moves } from "../../puzzle/moves";
import { CLICK_DISTANCE } from "./camera";
import type { Scene } from "./scene";

/** A tile slides once it has been dragged this share of a cell towards the blank. */
const DRAG_CELLS = 0.35;

export interface GestureHandlers {
  /** Called as a press begins. Says whether it has served to finish something else, and is then spent. */
  interrupt(): boolean;
  tap(tile: number): void;
  /** The moves that dragging a tile would make, which are none if it cannot be dragged. */
  pushOf(tile: number): Moves;
  slide(moves: Moves): void;
}

interface Press {
  readonly tile: number;
  readonly x: number;
  readonly y: number;
  readonly push: Moves;
  hasWandered: boolean;
  /** Whether it has so far gone towards the blank more than across. */
  isDrag: boolean;
}

export function listenToGestures(scene: Scene, handlers: GestureHandlers): void {
  const { canvas, camera } = scene;
  let press: Press | undefined;

  canvas.addEventListener("pointerdown", ({ isPrimary, button, offsetX, offsetY, clientX: x, clientY: y }) => {
    const tile = isPrimary && button === 0 && !handlers.interrupt() ? scene.tileAt(offsetX, offsetY) : undefined;
    const moves = tile === undefined ? "" : handlers.pushOf(tile);
    // On a zoomed board a drag pans, unless it begins beside the blank.
    const push = camera.zoomed.value && moves.length > 1 ? "" : moves;
    press = tile === undefined ? undefined : { tile, x, y, push, hasWandered: false, isDrag: false };
    camera.isHeld = push !== "";
  });

  canvas.addEventListener("pointermove", ({ buttons, clientX, clientY }) => {
    if (!press || buttons === 0) return;
    const x = clientX - press.x;
    const y = clientY - press.y;
    press.hasWandered ||= Math.hypot(x, y) > CLICK_DISTANCE;
    const [direction] = directions(press.push);
    if (!direction) return;
    const { dx, dy } = DIRECTIONS[direction];
    const along = x * dx + y * dy;
    press.isDrag = along > Math.abs(x * dy - y * dx);
    if (press.isDrag && along >= Math.max(DRAG_CELLS * camera.transform.value.k, CLICK_DISTANCE)) {
      handlers.slide(press.push);
      press = { ...press, push: "", hasWandered: true };
    }
  });

  // A finger that drags a tile must not scroll the page.
  const holdPage = (event: TouchEvent) => {
    if (press?.isDrag && event.cancelable) event.preventDefault();
  };
  canvas.addEventListener("touchmove", holdPage, { passive: false });

  const release = () => {
    if (press && !press.hasWandered) handlers.tap(press.tile);
    press = undefined;
  };
  canvas.addEventListener("click", release);
  // No click may follow a touch that has held the page, however little it moved.
  const releaseHeld = (event: TouchEvent) => {
    if (!press?.isDrag) return;
    if (event.cancelable) event.preventDefault();
    release();
  };
  canvas.addEventListener("touchend", releaseHeld, { capture: true });
}
