import type { Model } from "../state/model";
import { listenToGestures } from "./board/gestures";
import type { Scene } from "./board/scene";
import { focusBoard } from "./focus";

/** A tap or a drag slides a tile. While the goal is shown, a tap can only mark one. */
export function listenToPointer({ games, play, preview }: Model, scene: Scene): void {
  const pushOf = (tile: number) => (preview.goal.value ? "" : games.board.value.push(tile));
  listenToGestures(scene, {
    interrupt: () => {
      // Leaving a field commits what was typed there, and that may replace the board.
      const isTyping = document.activeElement?.hasAttribute("data-typed") ?? false;
      if (isTyping) focusBoard();
      return isTyping;
    },
    tap: (tile) => (preview.goal.value ? preview.mark(tile) : play.slide(pushOf(tile))),
    pushOf,
    slide: (moves) => play.slide(moves),
  });
}
