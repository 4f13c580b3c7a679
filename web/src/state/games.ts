import { computed, signal } from "@preact/signals";
import { Game } from "../puzzle/game";
import { Goal } from "../puzzle/goal";
import type { Moves } from "../puzzle/moves";

const MOST_GAMES = 50;
/** A change that would drop more moves than this from a game's line is made on a copy of the game. */
const MOST_DROPPED = 10;

const GOAL = new Goal({ width: 4, height: 4 });
/** Stands in until there is a game. It becomes one if it is played. */
export const PLACEHOLDER = Game.begin({ start: GOAL.board, goal: GOAL });

/**
 * The page's one record of play: the game on the board, and those that it replaced. The board, the
 * controls, the address and the browser's storage are all drawn from it.
 */
export class Games {
  readonly #state;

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
    else if (dropsMoves(before, game)) this.#add(game.copy());
    else this.#state.value = { all: this.all.value.map((other) => (other === before ? game : other)), current: game };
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
    const replaced = current === PLACEHOLDER ? [] : [current];
    const kept = [...all.filter((other) => other !== current), ...replaced, game];
    if (kept.length > MOST_GAMES) {
      // Among the older half, a game that was never played goes first.
      const unplayed = kept.slice(0, MOST_GAMES / 2).findIndex(({ line }) => line === "");
      kept.splice(Math.max(unplayed, 0), 1);
    }
    this.#state.value = { all: kept, current: game };
  }
}

function dropsMoves(before: Game, after: Game): boolean {
  return before.line !== after.line && !after.line.startsWith(before.line.slice(0, -MOST_DROPPED));
}
