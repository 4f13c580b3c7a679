/** Why the board is unsolvable, and the button that repairs it. */

import { computed } from "@preact/signals-core";
import type { Dealer } from "../state/dealer";
import type { Game } from "../state/game";
import { bindFlag, bindText, button, element } from "./dom";

export function mountObstacle(game: Game, dealer: Dealer): void {
  const obstacle = computed(() => game.puzzle.value.obstacle);
  const repair = button("repair", async () => {
    const tiles = obstacle.value?.repair;
    if (tiles && (await dealer.repair(tiles))) element("board", HTMLElement).focus();
  });

  bindFlag(element("obstacle", HTMLElement), "hidden", () => !obstacle.value);
  bindFlag(repair, "hidden", () => !obstacle.value?.repair);
  bindText("repair", () => `Swap ${obstacle.value?.repair?.join(" and ") ?? ""}`);
  // Moves change the count that the explanation gives, though never its verdict or its repair.
  bindText("explanation", () => (game.played.value ? "Before your moves: " : "") + (obstacle.value?.explanation ?? ""));
}
