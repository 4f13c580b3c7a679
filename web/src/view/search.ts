/** The Solve button, and the card that follows the search. */

import { computed } from "@preact/signals-core";
import type { Game } from "../state/game";
import type { Solver, Stage } from "../state/solver";
import { bindFlag, bindText, button, element } from "./dom";
import { drawPlot } from "./plot";
import * as words from "./words";

export function mountSearch(game: Game, solver: Solver): void {
  const seconds = element("seconds", HTMLSelectElement);
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");

  // One button both starts and cancels, so that it keeps the focus.
  const solve = button("solve", async () => {
    if (solver.busy.value) solver.cancel();
    else if ((await solver.solve(Number(seconds.value))) && !stillness.matches) solver.playback.value?.play();
  });
  bindFlag(solve, "disabled", () => !game.open.value);
  bindFlag(solve, "data-busy", () => solver.busy.value);
  bindText("solve-label", () => (solver.busy.value ? "Cancel" : "Solve"));
  solver.busy.subscribe((busy) => solve.setAttribute("aria-keyshortcuts", busy ? "S Escape" : "S"));

  const latest = computed(() => solver.history.value.at(-1));
  const figure = (value: number | undefined) => (value === undefined ? "–" : words.number(value));
  bindText("lower", () => figure(latest.value?.lower));
  bindText("upper", () => figure(latest.value?.upper));
  bindText("effort", () => {
    const bounds = latest.value;
    return bounds ? `${words.nodes(bounds.nodes)} in ${words.duration(bounds.seconds)}` : "";
  });
  bindText("verdict", () => verdict(solver.stage.value));
  solver.history.subscribe(drawPlot);

  const card = element("search", HTMLElement);
  bindFlag(card, "data-optimal", () => solver.stage.value.name === "found" && solver.stage.value.solution.optimal);
}

function verdict(stage: Stage): string {
  switch (stage.name) {
    case "idle":
      return "Press Solve to watch the search.";
    case "searching":
      return "Searching…";
    case "cancelled":
      return "Cancelled.";
    case "receiving":
      return `Receiving the solution: ${words.moves(stage.moves)}…`;
    case "found": {
      const { moves, optimal } = stage.solution;
      return `${words.moves(moves.length)}, ${optimal ? "proven optimal" : "not proven optimal"}.`;
    }
  }
}
