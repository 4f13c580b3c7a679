/** A board as text: typed into a dialog, or pasted anywhere on the page. */

import { signal } from "@preact/signals-core";
import type { Board } from "../puzzle/board";
import type { Dealer } from "../state/dealer";
import type { Game } from "../state/game";
import { bindText, button, element, form, takesKeys } from "./dom";

export function mountEditor(game: Game, dealer: Dealer): void {
  const dialog = element("editor", HTMLDialogElement);
  const text = element("editor-text", HTMLTextAreaElement);
  const complaint = signal("");
  bindText("editor-complaint", () => complaint.value);

  button("edit", () => {
    complaint.value = "";
    text.value = aligned(game.board.value);
    dialog.showModal();
    text.select();
  });
  button("editor-close", () => dialog.close());
  const entry = form("editor-form", async () => {
    if (await dealer.enter(text.value, complaint)) dialog.close();
  });
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) entry.requestSubmit();
  });

  document.addEventListener("paste", (event) => {
    const pasted = event.clipboardData?.getData("text/plain");
    if (pasted && !takesKeys(event.target)) void dealer.enter(pasted);
  });
}

function aligned(board: Board): string {
  const digits = String(board.tiles.length - 1).length;
  return board
    .rows()
    .map((row) => row.map((tile) => String(tile).padStart(digits)).join(" "))
    .join("\n");
}
