import { isOptimal } from "../puzzle/solution";
import { PLACEHOLDER } from "../state/games";
import type { Model } from "../state/model";
import * as words from "./words";

export interface Status {
  readonly text: string;
  readonly detail?: string;
  readonly won?: boolean;
}

/** The lines above the board: the most pressing thing that there is to say of the game. */
export function status(model: Model): Status {
  const { games, preview, solvability, hints, reviewer, solver, playback } = model;
  const game = games.current.value;
  if (preview.marked.value) return marking(preview.marked.value, preview.cursor.value);
  if (preview.goal.value) return { text: "This is the goal" };
  if (game === PLACEHOLDER) return { text: "" };
  if (solvability.obstacle.value) return unsolvable(model);

  const hint = hints.current.value;
  if (hint) return { text: `Slide ${words.move(hint.move)}: ${words.distance(hint.plan)} to go` };
  const search = solver.search.value;
  if (solver.busy.value) return { text: search ? `Searching: ${words.distance(search.best)}` : "Searching…" };

  const review = reviewer.current.value;
  const mistake = reviewer.mistake.value;
  if (review && mistake && game.nextMove) {
    const cost = `${review.complete || mistake.lost > 1 ? "" : "at least "}${words.moves(mistake.lost)}`;
    const text = `Move ${words.number(game.count + 1)} is a mistake`;
    return { text, detail: `Sliding ${words.move(game.nextMove)} costs ${cost}` };
  }
  if (review?.own.id === game.id) return words.judgement(review);

  const detail = game.solution && words.verdict(game.solution);
  if (games.solved.value && game.place === 0) return { text: "At the goal. Press Mix." };
  if (games.solved.value) return { text: victory(model), detail, won: true };
  if (playback.cue.value) return { text: `Next: slide ${words.move(playback.cue.value)}`, detail };
  return { text: game.solution ? "Playing the solution" : "", detail };
}

function marking(marked: ReadonlySet<number>, cursor: number | undefined): Status {
  const text = `Mark the tiles that matter: ${words.number(marked.size)}`;
  if (cursor === undefined) return { text, detail: "Tap them, or use the arrows and Space" };
  return { text, detail: cursor ? `Tile ${cursor} is ${marked.has(cursor) ? "" : "not "}marked` : "This is the blank" };
}

function unsolvable({ solvability }: Model): Status {
  if (!solvability.confirmed.value)
    return { text: "Was it entered correctly?", detail: "This board cannot reach its goal" };
  const tiles = solvability.repair.value;
  return { text: "Unsolvable", detail: tiles && `Swapping ${tiles.join(" and ")} makes another puzzle` };
}

function victory({ games, par }: Model): string {
  if (!par.value) return "Solved!";
  const excess = games.current.value.count - par.value.length;
  if (isOptimal(par.value)) return excess === 0 ? "Solved in par!" : `Solved, ${words.number(excess)} over par!`;
  return excess > 0 ? `Solved, at least ${words.number(excess)} over par!` : "Solved!";
}
