import { computed, signal } from "@preact/signals";
import type { Connection } from "../service/connection";
import { Outage } from "../service/failure";
import { BadInput, type TextPlace } from "../puzzle/bad-input";
import type { Games } from "./games";

export interface Action {
  readonly label: string;
  readonly run: () => unknown;
}

export interface Notice {
  readonly kind: "note" | "failure" | "outage";
  readonly text: string;
  /** What it goes with: the position on the board, the game, or the loss of the service. */
  readonly cause: "position" | "game" | "service";
  readonly action?: Action;
  /** Where the fault is, in a text that was refused. */
  readonly place?: TextPlace;
}

/** Work that waits for the service. */
export interface Wait {
  /** Without one, the wait is shown only if the service is slow. */
  readonly label?: string;
  /** The most that it should take. */
  readonly seconds?: number;
  readonly since: number;
  readonly cancel: () => void;
}

/** What the page has to tell. A notice goes when its cause does. */
export class Notices {
  readonly current = signal<Notice | undefined>(undefined);
  readonly waits = signal<readonly Wait[]>([]);

  constructor(games: Games, connection: Connection) {
    const end = (cause: Notice["cause"]) => () => {
      if (this.current.value?.cause === cause) this.clear();
    };
    games.current.subscribe(end("position"));
    computed(() => games.current.value.id).subscribe(end("game"));
    connection.recoveries.subscribe(end("service"));
  }

  note(text: string, action?: Action): void {
    this.current.value = { kind: "note", text, cause: "position", action };
  }

  /** A note that outlasts moves. */
  noteOnGame(text: string, action: Action): void {
    this.current.value = { kind: "note", text, cause: "game", action };
  }

  fail(error: unknown, retry?: () => unknown): void {
    const message = error instanceof Error ? error.message : String(error);
    const text = message.charAt(0).toUpperCase() + message.slice(1) + (/[.?!]$/.test(message) ? "" : ".");
    const action = retry && { label: "Try again", run: retry };
    if (error instanceof Outage) this.current.value = { kind: "outage", text, cause: "service", action };
    else if (error instanceof BadInput)
      this.current.value = { kind: "failure", text, cause: "position", place: error.place };
    else this.current.value = { kind: "failure", text, cause: "position", action };
  }

  clear(): void {
    this.current.value = undefined;
  }
}
