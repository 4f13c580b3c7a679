import { computed, signal } from "@preact/signals";
import type { Connection } from "../daemon/connection";
import { Outage } from "../daemon/failure";
import { BadInput } from "../puzzle/bad-input";
import type { Games } from "./games";

const PROBE_MS = 2000;

export interface Notice {
  readonly kind: "note" | "failure" | "outage";
  readonly text: string;
  readonly retry?: () => unknown;
}

/** Work that waits for the daemon. */
export interface Wait {
  /** Without one, the wait is shown only if the daemon is slow. */
  readonly label?: string;
  /** The most that it should take. */
  readonly seconds?: number;
  readonly since: number;
  readonly cancel: () => void;
}

/** What the page has to tell. A notice goes with its cause: an outage when it ends, and others with the position. */
export class Notices {
  readonly current = signal<Notice | undefined>(undefined);
  readonly waits = signal<readonly Wait[]>([]);

  constructor(games: Games, connection: Connection) {
    const outage = computed(() => this.current.value?.kind === "outage");
    games.current.subscribe(() => {
      if (!outage.value) this.clear();
    });
    connection.recoveries.subscribe(() => {
      if (outage.value) this.clear();
    });
    let probing = false;
    setInterval(() => {
      if (!outage.value || probing) return;
      probing = true;
      void connection.probe().then(() => (probing = false));
    }, PROBE_MS);
  }

  note(text: string): void {
    this.current.value = { kind: "note", text };
  }

  fail(error: unknown, retry?: () => unknown): void {
    const text = error instanceof Error ? error.message : String(error);
    this.current.value = {
      kind: error instanceof Outage ? "outage" : "failure",
      text: text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : "."),
      retry: error instanceof BadInput ? undefined : retry,
    };
  }

  clear(): void {
    this.current.value = undefined;
  }
}
