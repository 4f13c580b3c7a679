import { computed, signal } from "@preact/signals";
import { DEFAULT_SIZE } from "../puzzle/board";
import { Game } from "../puzzle/game";
import { Goal } from "../puzzle/goal";
import { DEFAULT_METRIC } from "../puzzle/metric";
import { sharedLength } from "../puzzle/moves";

const MOST_GAMES = 50;
/** Up to this many moves that were taken back may give way to others. More are kept, as a game of their own. */
const MOST_DROPPED = 10;

const GOAL = new Goal(DEFAULT_SIZE);
/** Stands in until there is a game. It becomes one if it is played. */
export const PLACEHOLDER = Game.begin({ start: GOAL.board, goal: GOAL, metric: DEFAULT_METRIC });

/**
 * The page's one record of play: the game in hand, and those that it replaced. The board, the
 * controls, the address and the browser's storage are all drawn from it.
 *
 * Every change goes through `show`, which makes it on a copy of the game if it would lose something.
 * A review lays a view over the game in hand: the board goes along the view, and nothing is recorded.
 */
export class Games {
  readonly #state;
  readonly #view = signal<{ over: Game; game: Game } | undefined>(undefined);

  /** Oldest first. */
  readonly all = computed(() => this.#state.value.all);
  /** The game in hand, which the address names. */
  readonly recorded = computed(() => this.#state.value.recorded);
  /** What is on the board: the game in hand, or the view over it. */
  readonly current = computed(() => {
    const view = this.#view.value;
    return view?.over === this.recorded.value ? view.game : this.recorded.value;
  });
  readonly viewing = computed(() => this.current.value !== this.recorded.value);
  readonly puzzle = computed(() => this.current.value.puzzle);
  readonly board = computed(() => this.current.value.board);
  readonly line = computed(() => this.current.value.line);
  readonly solution = computed(() => this.current.value.solution);
  readonly begun = computed(() => this.current.value.place > 0);
  readonly solved = computed(() => this.puzzle.value.goal.isMetBy(this.board.value));
  /** The game that the one in hand replaced, and the one that replaced it. */
  readonly earlier = computed(() => this.all.value[this.all.value.indexOf(this.recorded.value) - 1]);
  readonly later = computed(() => this.all.value[this.all.value.indexOf(this.recorded.value) + 1]);

  constructor(saved: readonly Game[]) {
    this.#state = signal<{ all: readonly Game[]; recorded: Game }>({ all: saved, recorded: PLACEHOLDER });
  }

  find(id: string | undefined): Game | undefined {
    return this.all.value.find((game) => game.id === id);
  }

  /** Puts a game on the board: a new one, an earlier one, or the next step of either or of the view. */
  show(game: Game): void {
    const current = this.current.value;
    if (game === current) return;
    const before = this.find(game.id);
    if (this.viewing.value && game.id === current.id) {
      if (game.hasLineOf(current)) this.view(game);
      else this.#add(game.copy());
    } else if (!before) this.#add(game);
    else if (losesWork(before, game)) this.#add(game.copy());
    else this.#state.value = { all: this.all.value.map((other) => (other === before ? game : other)), recorded: game };
  }

  /** Lays a game that is not in the record over the one in hand, or with none takes the view away. */
  view(game: Game | undefined): void {
    this.#view.value = game && { over: this.recorded.value, game };
  }

  /** Goes on with a saved game as the latest, so that Undo reaches all of the others. */
  resume(game: Game): void {
    this.#add(game);
  }

  /** Goes some moves along the line on the board, or back if they are negative. */
  step(moves: number): void {
    this.show(this.current.value.stepping(moves));
  }

  #add(game: Game): void {
    const { all, recorded } = this.#state.value;
    const latest = recorded === PLACEHOLDER || recorded === game ? [game] : [recorded, game];
    const earlier = all.filter((other) => !latest.includes(other));
    this.#state.value = { all: withinLimit([...earlier, ...latest]), recorded: game };
  }
}

/** Whether a change drops many moves from a game's line, or any that reach the goal. */
function losesWork(before: Game, after: Game): boolean {
  if (before.line === after.line || after.line.startsWith(before.line)) return false;
  const kept = sharedLength(before.line, after.line);
  return before.line.length - kept > MOST_DROPPED || before.at(kept).reachesGoalAhead();
}

/** Drops games until there are few enough. They are given oldest first. */
export function withinLimit<T extends { readonly line: string }>(games: readonly T[]): T[] {
  const kept = [...games];
  while (kept.length > MOST_GAMES) {
    // Among the older half, a game that was never played goes first.
    const unplayed = kept.slice(0, MOST_GAMES / 2).findIndex(({ line }) => line === "");
    kept.splice(Math.max(unplayed, 0), 1);
  }
  return kept;
}
