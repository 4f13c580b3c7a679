import { batch, computed, signal } from "@preact/signals";
import { LONGEST_REPORTED, type Effort } from "../daemon/daemon";
import { TimeRanOut } from "../daemon/failure";
import type { Report } from "../daemon/messages";
import type { Game } from "../puzzle/game";
import { isOptimal } from "../puzzle/solution";
import type { Core } from "./core";
import type { Playback } from "./playback";
import { beginSearch, extendSearch, type Search } from "./search";
import { Task } from "./task";

/** They grow as the daemon's own attempts do, so they take little from the last and longest call. */
const BRIEF_SECONDS = [1, 8];
/** The daemon keeps back a little of a search's time for its reply. One that used less than this share was cut short. */
const LEAST_TIME_USED = 0.9;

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

  /** Says why the search ended early, if it did so with no proof. */
  async #search(game: Game, limit: Limit, signal: AbortSignal): Promise<string | undefined> {
    const { daemon } = this.core;
    const puzzle = game.remainder;
    const allowed = await daemon.longestSearch(signal);
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;

    const plan = game.at(game.line.length).solved ? game.ahead : undefined;
    let search = beginSearch(await daemon.solve(puzzle, { effort: "first", plan }, signal), elapsed());
    this.#last.value = { game, search };

    /** Says whether the call had all of its time. */
    const searchOn = async (effort: Exclude<Effort, "first">) => {
      const { best, nodes } = search;
      const calledAt = elapsed();
      const progress = (report: Report) => {
        search = extendSearch(search, { ...report, nodes: nodes + report.nodes }, elapsed());
        this.#last.value = { game, search };
      };
      try {
        const found = await daemon.solve(puzzle, { effort, plan: best.moves, progress }, signal);
        progress({ ...found, best: found });
      } catch (error) {
        if (!(error instanceof TimeRanOut)) throw error;
      }
      return effort === "proof" || elapsed() - calledAt >= effort * LEAST_TIME_USED;
    };

    // Progress brings the best solution only if it is short. So that Stop has a long one to keep too,
    // brief calls come first, and each starts from the last one's answer.
    const isLong = () => search.best.moves.length > LONGEST_REPORTED;
    let left = limit === "proof" ? allowed : Math.min(limit, allowed);
    let hadItsTime = true;
    for (const seconds of BRIEF_SECONDS) {
      if (!hadItsTime || isOptimal(search.best) || !isLong() || seconds > left / 4) break;
      hadItsTime = await searchOn(seconds);
      left -= seconds;
    }
    // A call for a proof fails when its time runs out, and a long solution would be lost with it.
    if (hadItsTime && !isOptimal(search.best))
      hadItsTime = await searchOn(limit === "proof" && !isLong() ? limit : left);

    if (isOptimal(search.best)) return undefined;
    if (!hadItsTime) return "The search was cut short, because the daemon is stopping.";
    if (limit === "proof") return `No proof was found in the ${allowed} s that the daemon allows.`;
    return limit > allowed ? `The daemon ends a search after ${allowed} s.` : undefined;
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
