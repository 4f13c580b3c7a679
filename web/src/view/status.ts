import { isOptimal } from "../daemon/messages";
import { PLACEHOLDER } from "../state/games";
import type { Model } from "../state/model";
import * as words from "./words";

export interface Status {
  readonly text: string;
  readonly won?: boolean;
}

/** The one line above the board: the most pressing thing that there is to say of the game. */
export function status(model: Model): Status {
  const { games, preview, obstacle, hints, reviewer, solver } = model;
  const [game, marked, hint] = [games.current.value, preview.marked.value, hints.current.value];
  const [mistake, search] = [reviewer.mistake.value, solver.search.value];

  if (marked) return { text: `Press the tiles that matter: ${words.number(marked.size)} marked` };
  if (preview.goal.value) return { text: "This is the goal" };
  if (game === PLACEHOLDER) return { text: "" };
  if (obstacle.value) return { text: "Unsolvable" };
  if (games.solved.value)
    return game.place > 0 ? { text: victory(model), won: true } : { text: "At the goal. Press Mix." };
  if (hint) return { text: `Slide ${words.move(hint.move)}: ${words.distance(hint.plan)} to go` };
  if (mistake) return { text: `Move ${words.number(game.place + 1)}, ${words.move(mistake)}, is a mistake` };
  if (solver.busy.value) return { text: search ? `Searching: ${words.distance(search.best)}` : "Searching…" };
  return { text: search ? `Solution: ${words.verdict(search)}` : "" };
}

function victory({ games, par }: Model): string {
  if (!par.value) return "Solved!";
  const excess = games.current.value.place - par.value.moves.length;
  if (isOptimal(par.value)) return excess === 0 ? "Solved in par!" : `Solved, ${words.number(excess)} over par!`;
  return excess > 0 ? `Solved, at least ${words.number(excess)} over par!` : "Solved!";
}
