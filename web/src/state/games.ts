import { computed, signal } from "@preact/signals";
import { Game } from "../puzzle/game";
import { Goal } from "../puzzle/goal";
import { sharedLength, type Moves } from "../puzzle/moves";

const MOST_GAMES = 50;
/** Up to this many moves that were taken back may give way to others. More are kept, as a game of their own. */
const MOST_DROPPED = 10;

const GOAL = new Goal({ width: 4, height: 4 });
/** Stands in until there is a game. It becomes one if it is played. */
export const PLACEHOLDER = Game.begin({ start: GOAL.board, goal: GOAL });

/**
 * The page's one record of play: the game on the board, and those that it replaced. The board, the
 * controls, the address and the browser's storage are all drawn from it.
 *
 * Every change goes through `show`, which makes it on a copy of the game if it would lose something.
 */
export class Games {
  readonly #state;
  #reviewed?: Game;

  /** Oldest first. */
  readonly all = computed(() => this.#state.value.all);
  readonly current = computed(() => this.#state.value.current);
  readonly puzzle = computed(() => this.current.value.puzzle);
  readonly board = computed(() => this.current.value.board);
  readonly line = computed(() => this.current.value.line);
  readonly begun = computed(() => this.current.value.place > 0);
  readonly solved = computed(() => this.puzzle.value.goal.isMetBy(this.board.value));
  /** The game that the current one replaced. */
  readonly previous = computed(() => this.all.value[this.all.value.indexOf(this.current.value) - 1]);

  constructor(saved: readonly Game[]) {
    this.#state = signal<{ all: readonly Game[]; current: Game }>({ all: saved, current: PLACEHOLDER });
  }

  find(id: string | undefined): Game | undefined {
    return this.all.value.find((game) => game.id === id);
  }

  /** Puts a game on the board: a new one, an earlier one, or the next step of either. */
  show(game: Game): void {
    if (game === this.current.value) return;
    const before = this.find(game.id);
    if (!before) this.#add(game);
    else if (this.#losesWork(before, game)) this.#add(game.copy());
    else this.#state.value = { all: this.all.value.map((other) => (other === before ? game : other)), current: game };
  }

  /** Goes on with a saved game as the latest, so that Undo reaches all of the others. */
  resume(game: Game): void {
    this.#add(game);
  }

  /** Keeps the line of a game under review whole, until another is reviewed. */
  protect(game: Game): void {
    this.#reviewed = game;
  }

  /** Makes moves, all of which must be legal. */
  play(moves: Moves): void {
    this.show(this.current.value.playing(moves));
  }

  /** Goes to a place in the current game's line. */
  seek(place: number): void {
    this.show(this.current.value.at(place));
  }

  /** Takes back a move or, before the first, the game itself. */
  undo(): void {
    const game = this.current.value;
    this.show(game.place > 0 ? game.at(game.place - 1) : (this.previous.value ?? game));
  }

  #add(game: Game): void {
    const { all, current } = this.#state.value;
    const latest = current === PLACEHOLDER || current === game ? [game] : [current, game];
    const earlier = all.filter((other) => !latest.includes(other));
    this.#state.value = { all: withinLimit([...earlier, ...latest]), current: game };
  }

  /** Whether a change drops many moves from a game's line, or any that reach the goal or were reviewed. */
  #losesWork(before: Game, after: Game): boolean {
    if (before.line === after.line || after.line.startsWith(before.line)) return false;
    const kept = sharedLength(before.line, after.line);
    if (before.line.length - kept > MOST_DROPPED) return true;
    if (before.id === this.#reviewed?.id && kept < this.#reviewed.line.length) return true;
    return before.at(kept).reachesGoalAhead();
  }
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
