/** Listens to signals. Many calls may share one, and Node warns of a leak if it has more than ten listeners. */

const tasks = new WeakMap<AbortSignal, Set<() => void>>();

/** Runs a task when a signal is aborted. Gives the function that withdraws it. */
export function onAbort(signal: AbortSignal, task: () => void): () => void {
  const own = tasks.get(signal) ?? new Set();
  if (!tasks.has(signal)) signal.addEventListener("abort", () => own.forEach((each) => each()));
  tasks.set(signal, own.add(task));
  return () => own.delete(task);
}
