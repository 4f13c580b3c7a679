/** Where the keyboard and the eye go next. */

export function focusBoard(): void {
  document.getElementById("board")?.focus({ preventScroll: true });
}

/** Scrolls the board and its controls into view. It waits for a dialog that is closing, which scrolls to its button. */
export function revealBoard(): void {
  requestAnimationFrame(() => document.querySelector(".table")?.scrollIntoView({ block: "nearest" }));
}

/** For the end of something that was begun elsewhere on the page. */
export function returnToBoard(): void {
  requestAnimationFrame(focusBoard);
  revealBoard();
}
