import { computed, effect, signal, type ReadonlySignal } from "@preact/signals";
import type { Game, Puzzle } from "../puzzle/game";
import { bestOf, isOptimal, type Bounds } from "../puzzle/solution";
import type { Core } from "./core";
import type { Hints } from "./hints";
import { lookUp } from "./lookup";
import type { Reviewer } from "./reviewer";

const FIRST_SECONDS = 1;
/** Enough for the service to build the tables of a stage that is new to it. */
const PROOF_SECONDS = 15;
/** A longer solution is seldom proven in that time, so the service is spared the work. */
const LONGEST_PROVABLE = 80;

/**
 * The distance from the start of a puzzle that has groups, or counts clicks. It has a search of its own, and
 * gains from each solution that the player, the solver, a hint or a review comes to.
 */
export function followPar(core: Core, hints: Hints, reviewer: Reviewer): ReadonlySignal<Bounds | undefined> {
  const { games } = core;
  const searched = search(core);
  const known = signal<{ puzzle: Puzzle; par: Bounds } | undefined>(undefined);
  const par = computed(() => (known.value?.puzzle === games.puzzle.value ? known.value.par : undefined));

  effect(() => {
    if (!searched.value) return;
    const game = games.current.value;
    const plan = hints.current.value?.plan;
    const others = [
      par.peek(),
      reviewer.current.value?.best,
      game.solution && fromStart(game.solution.movesBefore, game.solution),
      plan && fromStart(game.count, plan),
      finished(game),
    ];
    const best = others.filter((other) => other !== undefined).reduce<Bounds>(bestOf, searched.value);
    const last = par.peek();
    if (last?.length !== best.length || last.lowerBound !== best.lowerBound)
      known.value = { puzzle: game.puzzle, par: best };
  });
  return par;
}

function search(core: Core): ReadonlySignal<Bounds | undefined> {
  const { service } = core;
  return lookUp<Bounds>(core, async (puzzle, signal, meanwhile) => {
    const { start, goal, metric } = puzzle;
    const hasPar = goal.grouped || metric === "multi-tile";
    if (!hasPar || goal.isMetBy(start) || (await service.check(puzzle, signal))) return undefined;
    const first = await service.solve(puzzle, { effort: FIRST_SECONDS }, signal);
    if (isOptimal(first) || first.length > LONGEST_PROVABLE) return first;
    meanwhile(first);
    return service.solve(puzzle, { effort: PROOF_SECONDS, plan: first.moves }, signal);
  });
}

/** What a solution from some moves into a game says of its start, since a move changes the distance by one at most. */
function fromStart(movesBefore: number, { length, lowerBound }: Bounds): Bounds {
  return { length: length + movesBefore, lowerBound: lowerBound - movesBefore };
}

function finished(game: Game): Bounds | undefined {
  return game.solved ? { length: game.count, lowerBound: 0 } : undefined;
}
