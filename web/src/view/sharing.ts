/** The position in the address bar, as a link, and as a picture. */

import { effect } from "@preact/signals-core";
import type { Daemon } from "../daemon/daemon";
import { readLink, writeLink } from "../puzzle/link";
import type { Dealer } from "../state/dealer";
import { Errand, type Complaint } from "../state/errand";
import { PLACEHOLDER, type Game } from "../state/game";
import { button } from "./dom";

/** Browsers refuse frequent changes of address, so it is written once the board has rested this long. */
const REST_MS = 350;
const CONFIRMATION_MS = 1500;

/** Opens the position in the address, or else a mixed board, and keeps the address up to date. */
export function mountAddress(game: Game, dealer: Dealer): void {
  effect(() => {
    const [board, goal] = [game.board.value, game.goal.value];
    if (board === PLACEHOLDER) return undefined;
    const timer = setTimeout(() => history.replaceState(null, "", writeLink(board, goal)), REST_MS);
    return () => clearTimeout(timer);
  });

  const open = (address: string) => {
    const link = readLink(new URL(address).hash);
    void (link ? dealer.follow(link) : dealer.mix(game.board.value, game.goal.value.layout));
  };
  addEventListener("hashchange", (event) => open(event.newURL));
  open(location.href);
}

export function mountExports(game: Game, daemon: Daemon, complaint: Complaint): void {
  const copy = button("copy", async () => {
    try {
      await navigator.clipboard.writeText(new URL(writeLink(game.board.value, game.goal.value), location.href).href);
      copy.toggleAttribute("data-done", true);
      setTimeout(() => copy.removeAttribute("data-done"), CONFIRMATION_MS);
    } catch {
      complaint.value = "The browser keeps this page from the clipboard. Copy the link from the address bar.";
    }
  });

  const drawing = new Errand(complaint);
  button("save", () =>
    drawing.run(async (signal) => {
      const board = game.board.value;
      const svg = await daemon.render(board, signal);
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
      link.download = `slided-${board.width}x${board.height}.svg`;
      link.click();
      URL.revokeObjectURL(link.href);
    }),
  );
}
