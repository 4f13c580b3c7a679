import { computed, signal } from "@preact/signals";
import type { Notices, Wait } from "./notices";

export interface TaskOptions extends Pick<Wait, "label" | "seconds"> {
  /** Nobody asked for this work, so it leaves the present notice in place. */
  readonly background?: boolean;
}

/** Runs one piece of work at a time. A new one cancels the last, so that no late reply undoes it. */
export class Task {
  readonly #wait = signal<Wait | undefined>(undefined);
  readonly busy = computed(() => this.#wait.value !== undefined);
  #controller?: AbortController;

  constructor(private readonly notices: Notices) {}

  /** Work that fails may be tried again from its notice, so it must hold everything that follows from its success. */
  run(options: TaskOptions, work: (signal: AbortSignal) => Promise<void>): void {
    this.#controller?.abort();
    const controller = (this.#controller = new AbortController());
    if (!options.background) this.notices.clear();
    this.#publish({ ...options, since: performance.now(), cancel: () => this.cancel() });
    void work(controller.signal)
      .catch((error: unknown) => {
        if (!controller.signal.aborted)
          this.notices.fail(error, () => this.run({ ...options, background: false }, work));
      })
      .finally(() => {
        if (this.#controller === controller) this.#publish(undefined);
      });
  }

  cancel(): void {
    this.#controller?.abort();
    this.#publish(undefined);
  }

  #publish(wait: Wait | undefined): void {
    const { waits } = this.notices;
    const last = this.#wait.value;
    if (wait === last) return;
    this.#wait.value = wait;
    waits.value = waits.value.filter((other) => other !== last).concat(wait ?? []);
  }
}
