/** Arrow keys slide tiles. Any other key presses the button whose `aria-keyshortcuts` names it. */

import type { Direction } from "../puzzle/moves";
import type { Model } from "../state/model";

const ARROWS: Partial<Record<string, Direction>> = { ArrowUp: "U", ArrowDown: "D", ArrowLeft: "L", ArrowRight: "R" };
/** The keys with which someone who came to a field by Tab looks through its values. */
const BROWSING = /^(Arrow\w+|Home|End|PageUp|PageDown|Shift)$/;

export function listenToKeys({ games, setup, preview }: Model): void {
  // A field has the arrow keys from Tab until it is used in any other way. Then they are the game's again.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false));

  document.addEventListener("keydown", (event) => {
    const fieldHasKey = tabbed && within(event, "input, select") && event.key !== "Escape";
    tabbed = event.key === "Tab" || (tabbed && BROWSING.test(event.key));
    if (event.altKey || within(event, "dialog") || fieldHasKey) return;

    const chord = chordOf(event);
    const [direction, button] = [ARROWS[chord], buttonFor(chord)];
    const fromField = within(event, "input, select");
    if (fromField) {
      // A number field keeps what edits it. Leaving one commits it, and a new game may then be on its way.
      const isNumber = within(event, "[type=number]");
      if (isNumber && !direction && !/^([a-z]|Escape)$/i.test(chord)) return;
      if (direction || button || chord === "Escape") focusBoard();
    }
    if (button) {
      event.preventDefault();
      if (!event.repeat || button.hasAttribute("data-repeats")) button.click();
    } else if (direction) {
      event.preventDefault();
      if (!preview.marked.value && !(fromField && setup.busy.value) && games.board.value.allows(direction))
        games.play(direction);
    }
  });

  document.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text/plain");
    if (pasted && !within(event, "input[type=number], dialog")) void setup.enterBoard(pasted);
  });
}

export function focusBoard(options: FocusOptions = { preventScroll: true }): void {
  document.getElementById("board")?.focus(options);
}

function within({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

/** Shift is named only where it does not make another character. */
function chordOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  const shifted = shiftKey && (ctrlKey || metaKey || key.length > 1);
  return [ctrlKey && "Control", metaKey && "Meta", shifted && "Shift", key === "+" ? "Plus" : key]
    .filter(Boolean)
    .join("+");
}

function buttonFor(chord: string): HTMLButtonElement | undefined {
  return [...document.querySelectorAll("button")].find((button) =>
    button.getAttribute("aria-keyshortcuts")?.toLowerCase().split(" ").includes(chord.toLowerCase()),
  );
}
