import { signal } from "@preact/signals";
import type { Notices } from "./notices";

type DialogName = "editor" | "placer" | "listing";

/** Which dialog is open. A notice stays neither when one opens nor when it is cancelled. */
export class Dialogs {
  readonly current = signal<DialogName | undefined>(undefined);

  constructor(private readonly notices: Notices) {}

  open(name: DialogName): void {
    this.notices.clear();
    this.current.value = name;
  }

  cancel(): void {
    this.notices.clear();
    this.finish();
  }

  /** Leaves any notice of what the dialog did. */
  finish(): void {
    this.current.value = undefined;
  }
}
