/** The board in play, the line of status above it, and the Undo and Hint buttons. */

import { computed, effect } from "@preact/signals-core";
import type { Hint } from "../daemon/daemon";
import { DIRECTIONS } from "../puzzle/moves";
import type { Game } from "../state/game";
import type { Hints } from "../state/hints";
import type { Solver } from "../state/solver";
import { bindFlag, bindText, button, element } from "./dom";
import { Tray } from "./tray";
import * as words from "./words";

const SLIDE_MS = 130;
const FRAME_MS = 1000 / 60;
/** Screen readers are given the tiles of boards up to this size. */
const MOST_SPOKEN = 100;

export function mountTable(game: Game, hints: Hints, solver: Solver): void {
  const root = element("board", HTMLElement);
  const tray = new Tray(root);

  effect(() => {
    const [{ goal, obstacle }, hint] = [game.puzzle.value, hints.current.value];
    tray.show(game.board.value, goal.board);
    if (hint) tray.mark([hint.tile], DIRECTIONS[hint.direction].name);
    else tray.mark(obstacle?.repair ?? [], "repair");
  });
  effect(() => {
    const board = game.board.value;
    const rows = board.tiles.length <= MOST_SPOKEN ? board.rows().map((row) => row.join(" ")) : [];
    root.setAttribute("aria-label", [`Board, ${board.width} by ${board.height}`, ...rows].join("; "));
  });

  // In playback, a slide must be over before the next one starts.
  const slideMs = computed(() => {
    const playback = solver.playback.value;
    const gap = playback?.playing.value ? 1000 / playback.speed.value : Infinity;
    return gap < FRAME_MS ? 0 : Math.min(gap, SLIDE_MS);
  });
  slideMs.subscribe((ms) => root.style.setProperty("--slide", `${ms}ms`));

  // Acting on the press, not the release, makes a swipe work as well as a tap.
  root.addEventListener("pointerdown", (event) => {
    const tile = tray.tileAt(event);
    if (tile !== undefined && event.button === 0) game.play(game.board.value.push(tile));
  });

  bindText("count", () => words.moves(game.played.value.length));
  bindText("status", () => status(game, hints.current.value));
  bindFlag(element("status", HTMLElement), "data-won", () => game.solved.value && game.played.value !== "");

  const undo = button("undo", () => game.undo());
  const hint = button("hint", () => {
    solver.playback.value?.pause();
    void hints.ask();
  });
  bindFlag(undo, "disabled", () => game.played.value === "");
  bindFlag(hint, "disabled", () => !game.open.value);
}

function status(game: Game, hint: Hint | undefined): string {
  if (game.puzzle.value.obstacle) return "Unsolvable";
  if (game.solved.value) return game.played.value ? "Solved!" : "At the goal. Press Mix.";
  if (!hint) return "";
  const { lower, upper = lower } = hint.bounds;
  const left = lower === upper ? words.moves(upper) : `${words.number(lower)} to ${words.moves(upper)}`;
  return `Slide tile ${hint.tile} ${DIRECTIONS[hint.direction].name}: ${left} to go`;
}
