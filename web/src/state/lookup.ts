import { computed, signal, type ReadonlySignal } from "@preact/signals";
import type { Puzzle } from "../puzzle/game";
import type { Core } from "./core";
import { PLACEHOLDER } from "./games";
import { Task } from "./task";

/** A fact about the current puzzle that only the service knows. It is asked for whenever it is missing. */
export function lookUp<T>(
  { games, notices, service }: Core,
  ask: (puzzle: Puzzle, signal: AbortSignal, meanwhile: (fact: T) => void) => Promise<T | undefined>,
): ReadonlySignal<T | undefined> {
  const task = new Task(notices);
  const known = signal<{ puzzle: Puzzle; fact: T | undefined } | undefined>(undefined);

  const refresh = () => {
    const puzzle = games.puzzle.value;
    task.cancel();
    if (puzzle === PLACEHOLDER.puzzle || puzzle === known.value?.puzzle) return;
    task.run({ background: true }, async (signal) => {
      const puzzle = games.puzzle.value;
      const learn = (fact: T | undefined) => (known.value = { puzzle, fact });
      learn(await ask(puzzle, signal, learn));
    });
  };
  games.puzzle.subscribe(refresh);
  service.connection.recoveries.subscribe(() => {
    if (!task.busy.value) refresh();
  });
  return computed(() => (known.value?.puzzle === games.puzzle.value ? known.value.fact : undefined));
}
