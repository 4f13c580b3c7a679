/** Arrow keys act on the board. Any other key presses the button whose `aria-keyshortcuts` names it. */

import { DIRECTIONS, type Direction } from "../puzzle/moves";
import type { Model } from "../state/model";
import type { Camera } from "./board/camera";
import { focusBoard, revealBoard } from "./focus";

const ARROWS: Partial<Record<string, Direction>> = { ArrowUp: "U", ArrowDown: "D", ArrowLeft: "L", ArrowRight: "R" };
/** The keys with which someone who came to a field by Tab looks through its values. */
const BROWSING = /^(Arrow\w+|Home|End|PageUp|PageDown|Shift)$/;
/** How far Shift and an arrow move the view. */
const PAN_CELLS = 3;

export function listenToKeys(model: Model, camera: Camera): void {
  // A field has the arrow keys from Tab until it is used in any other way. Then they are the game's again.
  let tabbed = false;
  document.addEventListener("pointerdown", () => (tabbed = false));
  // A list takes all letters, so one that was not reached by Tab gives up the focus once it has been used.
  document.addEventListener("change", (event) => {
    if (!tabbed && within(event, "select:focus") && !within(event, "dialog")) focusBoard();
  });

  document.addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const typesInList = within(event, "select") && event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    const fieldHasKey = tabbed && within(event, "input, select") && event.key !== "Escape";
    const staysTabbed = tabbed && (BROWSING.test(event.key) || within(event, "select"));
    tabbed = event.key === "Tab" || typesInList || staysTabbed;
    if (event.altKey || within(event, "dialog") || fieldHasKey || typesInList) return;

    const button = buttonFor(chord);
    const direction = ARROWS[chord];
    const fromField = within(event, "input, select");
    if (fromField) {
      // A number field keeps what edits it. Leaving one commits it, and a new game may then be on its way.
      const isNumber = within(event, "[type=number]");
      if (isNumber && !direction && !/^([a-z]|Escape)$/i.test(chord)) return;
      if (direction || button || chord === "Escape") focusBoard();
    }
    const awaitsBoard = fromField && direction !== undefined && model.setup.busy.value;
    if (button) {
      event.preventDefault();
      if (!event.repeat || button.hasAttribute("data-repeats")) button.click();
    } else if (awaitsBoard || actOnBoard(event, model, camera)) {
      event.preventDefault();
    }
  });

  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (text && !within(event, "input[type=number], dialog"))
      model.setup.enter({ subject: "board", text }, revealBoard);
  });
}

/** Says whether the key is one of the board's. */
function actOnBoard(event: KeyboardEvent, { play, preview }: Model, camera: Camera): boolean {
  const direction = event.ctrlKey || event.metaKey ? undefined : ARROWS[event.key];
  if (!direction) {
    const marks = preview.marked.value !== undefined && within(event, "#board") && [" ", "Enter"].includes(event.key);
    if (marks) preview.markAtCursor();
    return marks;
  }
  if (event.shiftKey) {
    camera.pan(-PAN_CELLS * DIRECTIONS[direction].dx, -PAN_CELLS * DIRECTIONS[direction].dy);
  } else if (preview.marked.value) {
    focusBoard();
    preview.moveCursor(direction);
  } else if (!preview.goal.value) {
    play.slide(direction);
  }
  return true;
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
