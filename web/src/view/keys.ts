/** Arrow keys slide tiles. Any other key presses the button whose `aria-keyshortcuts` names it. */

import type { Direction } from "../puzzle/moves";
import type { Game } from "../state/game";
import { takesKeys } from "./dom";

const ARROWS: Partial<Record<string, Direction>> = { ArrowUp: "U", ArrowDown: "D", ArrowLeft: "L", ArrowRight: "R" };

export function mountKeys(game: Game): void {
  document.addEventListener("keydown", (event) => {
    if (event.altKey || takesKeys(event.target)) return;
    const chord = (event.ctrlKey ? "Control+" : "") + (event.metaKey ? "Meta+" : "") + event.key;
    const direction = ARROWS[chord];
    const button = buttonFor(chord);
    if (button) {
      event.preventDefault();
      button.click();
    } else if (direction && !(event.target instanceof HTMLInputElement)) {
      event.preventDefault();
      if (game.board.value.allows(direction)) game.play(direction);
    }
  });
}

function buttonFor(chord: string): HTMLButtonElement | undefined {
  return [...document.querySelectorAll("button")].find((button) =>
    button.getAttribute("aria-keyshortcuts")?.toLowerCase().split(" ").includes(chord.toLowerCase()),
  );
}
