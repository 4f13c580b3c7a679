/** The size, the goal and Mix. */

import { computed, effect } from "@preact/signals-core";
import { layoutNamed } from "../puzzle/puzzle";
import type { Dealer } from "../state/dealer";
import type { Game } from "../state/game";
import { button, element, form } from "./dom";
import { Tray } from "./tray";

/** The goal's picture is too small to read with a longer side. */
const LONGEST_PICTURED = 8;

export function mountSetup(game: Game, dealer: Dealer): void {
  const board = element("board", HTMLElement);
  const width = element("width", HTMLInputElement);
  const height = element("height", HTMLInputElement);
  const distance = element("distance", HTMLInputElement);
  const layout = element("layout", HTMLSelectElement);
  const size = () => ({ width: width.valueAsNumber, height: height.valueAsNumber });

  form("setup", () => {
    // A field would keep the arrow keys for itself.
    if (document.activeElement instanceof HTMLInputElement) board.focus();
    void dealer.mix(size(), layoutNamed(layout.value), distance.value ? distance.valueAsNumber : undefined);
  });
  for (const field of [width, height, layout]) {
    field.addEventListener("change", () => {
      if (width.reportValidity() && height.reportValidity()) void dealer.arrange(size(), layoutNamed(layout.value));
    });
  }
  button("adopt", () => dealer.adoptAsGoal());

  // Each field is written only when its own value changes, so as not to disturb typing in another.
  computed(() => game.board.value.width).subscribe((value) => (width.valueAsNumber = value));
  computed(() => game.board.value.height).subscribe((value) => (height.valueAsNumber = value));
  computed(() => game.goal.value.layout).subscribe((value) => (layout.value = value ?? "custom"));
  dealer.busy.subscribe((busy) => board.setAttribute("aria-busy", String(busy)));

  const figure = element("goal-figure", HTMLElement);
  const picture = new Tray(element("goal", HTMLElement));
  effect(() => {
    const goal = game.goal.value.board;
    figure.hidden = Math.max(goal.width, goal.height) > LONGEST_PICTURED;
    if (!figure.hidden) picture.show(goal, goal);
  });
}
