import { signal, type Signal } from "@preact/signals-core";
import { sentence } from "../daemon/sentence";

/** Where a failure is shown. It is empty when there is none. */
export type Complaint = Signal<string>;

/** Runs one piece of work at a time. A new one cancels the last, so that no late reply undoes it. */
export class Errand {
  readonly busy = signal(false);
  #controller = new AbortController();

  constructor(private readonly complaint: Complaint) {}

  /** Says whether the work was finished, rather than failing or being cancelled. */
  async run(work: (signal: AbortSignal) => Promise<void>, complaint = this.complaint): Promise<boolean> {
    this.#controller.abort();
    const { signal } = (this.#controller = new AbortController());
    this.busy.value = true;
    complaint.value = "";
    try {
      await work(signal);
      return true;
    } catch (error) {
      if (!signal.aborted) complaint.value = sentence(error);
      return false;
    } finally {
      if (!signal.aborted) this.busy.value = false;
    }
  }

  cancel(): void {
    this.#controller.abort();
    this.busy.value = false;
  }
}
