import { computed, signal } from "@preact/signals";
import type { Notation } from "../daemon/messages";
import { boardText, goalText } from "../puzzle/text";
import type { Core } from "./core";
import type { Setup } from "./setup";

export type Subject = "board" | "goal" | "scramble" | "moves";

/** The dialog for text. What is typed in it stays, for each subject, until it is used or reset. */
export class Editor {
  readonly open = signal(false);
  readonly subject = signal<Subject>("board");
  readonly notation = signal<Notation>("tile-direction");
  readonly draft = computed(() => this.#drafts.value[this.subject.value]);
  readonly text = computed(() => this.draft.value ?? this.#present());
  readonly #drafts = signal<Partial<Record<Subject, string>>>({});

  constructor(
    private readonly core: Core,
    private readonly setup: Setup,
  ) {}

  show(): void {
    this.core.notices.clear();
    this.open.value = true;
  }

  /** With no text, the draft is dropped. */
  write(text: string | undefined): void {
    this.#drafts.value = { ...this.#drafts.value, [this.subject.value]: text };
    this.core.notices.clear();
  }

  choose(subject: Subject): void {
    this.subject.value = subject;
    this.core.notices.clear();
  }

  async submit(): Promise<void> {
    const subject = this.subject.value;
    if (!(await this.#enter(this.text.value))) return;
    this.#drafts.value = { ...this.#drafts.value, [subject]: undefined };
    this.open.value = false;
  }

  close(): void {
    this.open.value = false;
    this.setup.cancel();
    this.core.notices.clear();
  }

  #enter(text: string): Promise<boolean> {
    switch (this.subject.value) {
      case "board":
        return this.setup.enterBoard(text);
      case "goal":
        return this.setup.enterGoal(text);
      case "scramble":
        return this.setup.enterScramble(text, this.notation.value);
      case "moves":
        return this.setup.enterMoves(text, this.notation.value);
    }
  }

  #present(): string {
    const { board, puzzle } = this.core.games;
    if (this.subject.value === "board") return boardText(board.value);
    return this.subject.value === "goal" ? goalText(puzzle.value.goal) : "";
  }
}
