import { batch, computed, signal } from "@preact/signals";
import { LONGEST_REPORTED } from "../daemon/daemon";
import { isOptimal, type Report } from "../daemon/messages";
import type { Game } from "../puzzle/game";
import type { Core } from "./core";
import type { Playback } from "./playback";
import { beginSearch, extendSearch, type Search } from "./search";
import { Task } from "./task";

/** They grow as the daemon's own attempts do, so they take little from the last and longest call. */
const BRIEF_SECONDS = [1, 8];

/** Seconds, or as long as a proof takes. */
export type Limit = number | "proof";

const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Searches from the present position. Unless a move ends it, its best solution is put ahead in the game's line. */
export class Solver {
  readonly limit = signal<Limit>(5);
  readonly busy;
  /** The search under way, or the one that found the game's line. */
  readonly search = computed(() => {
    const [last, { puzzle, line }] = [this.#last.value, this.core.games];
    return last?.game.puzzle === puzzle.value && last.game.line === line.value ? last.search : undefined;
  });
  readonly #last = signal<{ game: Game; search: Search } | undefined>(undefined);
  readonly #task;

  constructor(
    private readonly core: Core,
    private readonly playback: Playback,
  ) {
    this.#task = new Task(core.notices);
    this.busy = this.#task.busy;
    core.games.board.subscribe(() => this.stop());
    core.games.puzzle.subscribe(() => this.stop());
  }

  solve(limit = this.limit.value): Promise<boolean> {
    return this.#task.run({}, async (signal) => {
      this.playback.pause();
      this.#last.value = undefined;
      const game = this.core.games.current.value;
      try {
        await this.#search(game, limit, signal);
      } finally {
        this.#keepBest(game);
      }
      if (!stillness.matches) this.playback.play();
    });
  }

  /** Goes back to where the last search began, and searches on from its solution until there is a proof. */
  prove(): Promise<boolean> {
    if (this.search.value) this.core.games.seek(this.search.value.from);
    return this.solve("proof");
  }

  stop(): void {
    this.#task.cancel();
  }

  async #search(game: Game, limit: Limit, signal: AbortSignal): Promise<void> {
    const [{ daemon }, { goal }] = [this.core, game.puzzle];
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;

    const plan = game.at(game.line.length).solved ? game.ahead : undefined;
    const first = await daemon.solve(game.board, goal, { effort: "first", plan }, signal);
    let search = beginSearch(game.place, first, elapsed());
    this.#last.value = { game, search };

    const searchOn = async (effort: Limit) => {
      const { best, nodes } = search;
      const progress = (report: Report) => {
        search = extendSearch(search, { ...report, nodes: nodes + report.nodes }, elapsed());
        this.#last.value = { game, search };
      };
      progress(await daemon.solve(game.board, goal, { effort, plan: best.moves, progress }, signal));
    };

    // Progress brings the best solution only if it is short. So that Stop has a long one to keep too,
    // brief calls come first, and each starts from the last one's answer.
    let left = limit === "proof" ? Infinity : limit;
    for (const seconds of BRIEF_SECONDS) {
      if (isOptimal(search.best) || search.best.moves.length <= LONGEST_REPORTED || seconds > left / 4) break;
      await searchOn(seconds);
      left -= seconds;
    }
    if (!isOptimal(search.best)) await searchOn(limit === "proof" ? limit : left);
  }

  #keepBest(game: Game): void {
    const [{ games }, last] = [this.core, this.#last.value];
    if (last?.game !== game) return;
    if (games.current.value !== game) {
      // The player has moved on, so the solution is in no line, and nothing may be said of it.
      this.#last.value = undefined;
      return;
    }
    const planned = game.planning(last.search.best.moves);
    batch(() => {
      this.#last.value = { game: planned, search: last.search };
      games.show(planned);
    });
  }
}
