import { batch, computed, signal } from "@preact/signals";
import { LONGEST_REPORTED, type Effort } from "../service/service";
import { TimeRanOut } from "../service/failure";
import type { Report } from "../service/messages";
import type { Game } from "../puzzle/game";
import { isOptimal } from "../puzzle/solution";
import type { Core } from "./core";
import type { Playback } from "./playback";
import { beginSearch, extendSearch, type Search } from "./search";
import { Task } from "./task";

/** They grow as the service's own attempts do, so they take little from the last and longest call. */
const BRIEF_SECONDS = [1, 8];
/** A brief call is made only if it takes less than this share of the time that is left. */
const BRIEF_SHARE = 0.25;
/** The time that a search leaves unused is worth another call only if it is more than this. */
const LEAST_SECONDS = 1;

/** Seconds, or as long as a proof takes. */
export type Limit = number | "proof";

/**
 * Searches from the present position. Unless a move ends it, its best solution is put ahead in the game's line,
 * where it waits to be followed.
 */
export class Solver {
  readonly limit = signal<Limit>(5);
  readonly busy;
  /** The search under way, or the one that found the game's solution. */
  readonly search = computed(() => {
    const last = this.#last.value;
    return last?.game.hasLineOf(this.core.games.current.value) ? last.search : undefined;
  });
  readonly #last = signal<{ game: Game; search: Search } | undefined>(undefined);
  readonly #task;

  constructor(
    private readonly core: Core,
    private readonly playback: Playback,
  ) {
    this.#task = new Task(core.notices);
    this.busy = this.#task.busy;
    const { board, puzzle, viewing } = core.games;
    for (const changed of [board, puzzle, viewing]) changed.subscribe(() => this.stop());
  }

  solve(limit = this.limit.value): void {
    this.#task.run({}, async (signal) => {
      this.playback.pause();
      this.#last.value = undefined;
      const game = this.core.games.current.value;
      const shortfall = await this.#search(game, limit, signal).finally(() => this.#keepBest(game));
      if (shortfall) this.core.notices.note(`${shortfall} The best solution found is kept.`);
    });
  }

  /** Goes back to where the solution begins, and searches on from it until there is a proof. */
  prove(): void {
    const game = this.core.games.current.value;
    this.core.games.show(game.at(game.solution?.from ?? game.place));
    this.solve("proof");
  }

  stop(): void {
    this.#task.cancel();
  }

  /** Says so if the service's own limit ended the search with no proof. */
  async #search(game: Game, limit: Limit, signal: AbortSignal): Promise<string | undefined> {
    const { service } = this.core;
    const puzzle = game.remainder;
    const allowed = await service.longestSearch(signal);
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;

    const plan = game.at(game.line.length).solved ? game.ahead : undefined;
    let search = beginSearch(await service.solve(puzzle, { effort: "first", plan }, signal), elapsed());
    this.#last.value = { game, search };

    const searchOn = async (effort: Effort) => {
      const { best, nodes } = search;
      const progress = (report: Report) => {
        search = extendSearch(search, { ...report, nodes: nodes + report.nodes }, elapsed());
        this.#last.value = { game, search };
      };
      try {
        const found = await service.solve(puzzle, { effort, plan: best.moves, progress }, signal);
        progress({ ...found, best: found });
      } catch (error) {
        if (!(error instanceof TimeRanOut)) throw error;
      }
    };

    const end = elapsed() + (limit === "proof" ? allowed : Math.min(limit, allowed));
    const left = () => end - elapsed();
    const mayGoOn = (seconds: number) => !isOptimal(search.best) && left() > seconds;
    const isLong = () => search.best.moves.length > LONGEST_REPORTED;
    // A call for a proof fails when its time runs out, and a long solution would be lost with it.
    const searchToEnd = () => searchOn(limit === "proof" && !isLong() ? { proofWithin: left() } : left());

    // Progress brings the best solution only if it is short. So that Stop has a long one to keep too,
    // brief calls come first, and each starts from the last one's answer.
    for (const seconds of BRIEF_SECONDS) if (isLong() && mayGoOn(seconds / BRIEF_SHARE)) await searchOn(seconds);
    if (mayGoOn(0)) await searchToEnd();
    // A daemon that is stopping answers early. It refuses the next call, unless a proxy gives that to another.
    if (mayGoOn(LEAST_SECONDS)) await searchToEnd();

    if (isOptimal(search.best)) return undefined;
    if (limit === "proof") return `No proof was found in the ${allowed} s that a search may take.`;
    return limit > allowed ? `A search may take only ${allowed} s here.` : undefined;
  }

  #keepBest(game: Game): void {
    const { games } = this.core;
    const last = this.#last.value;
    if (last?.game !== game) return;
    if (games.current.value !== game) {
      // The player has moved on, so the solution is in no line, and nothing may be said of it.
      this.#last.value = undefined;
      return;
    }
    const solving = game.solving(last.search.best);
    batch(() => {
      this.#last.value = { game: solving, search: last.search };
      games.show(solving);
    });
  }
}
