import type { ReadonlySignal } from "@preact/signals";
import { isOptimal, type Solution } from "../daemon/messages";
import type { Core } from "./core";
import { lookUp } from "./lookup";

const FIRST_SECONDS = 1;
/** Enough for a daemon to build the tables of a stage that is new to it. */
const PROOF_SECONDS = 15;
/** A longer solution is seldom proven in that time, so the daemon is spared the work. */
const LONGEST_PROVABLE = 80;

/** The best solution from the start of a puzzle whose goal has groups. */
export function lookUpPar(core: Core): ReadonlySignal<Solution | undefined> {
  const { daemon } = core;
  return lookUp<Solution>(core, async (puzzle, signal, meanwhile) => {
    const { start, goal } = puzzle;
    if (!goal.grouped || goal.isMetBy(start) || (await daemon.check(puzzle, signal))) return undefined;
    const first = await daemon.solve(start, goal, { effort: FIRST_SECONDS }, signal);
    if (isOptimal(first) || first.moves.length > LONGEST_PROVABLE) return first;
    meanwhile(first);
    return daemon.solve(start, goal, { effort: PROOF_SECONDS, plan: first.moves }, signal);
  });
}
