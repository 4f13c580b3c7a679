import { computed, signal } from "@preact/signals";
import type { Notation } from "../service/messages";
import { boardText, goalText } from "../puzzle/text";
import type { Core } from "./core";
import type { Setup, Subject } from "./setup";

/** The dialog for text. What is typed in it stays, for each subject, until it is used or reset. */
export class Editor {
  readonly subject = signal<Subject>("board");
  readonly notation = signal<Notation>("tile-direction");
  readonly draft = computed(() => this.#drafts.value[this.subject.value]);
  readonly text = computed(() => this.draft.value ?? this.#present());
  readonly #drafts = signal<Partial<Record<Subject, string>>>({});

  constructor(
    private readonly core: Core,
    private readonly setup: Setup,
  ) {}

  open(subject = this.subject.value): void {
    this.subject.value = subject;
    this.core.dialogs.open("editor");
  }

  /** With no text, the draft is dropped. */
  write(text: string | undefined): void {
    this.#drafts.value = { ...this.#drafts.value, [this.subject.value]: text };
    this.core.notices.clear();
  }

  chooseNotation(notation: Notation): void {
    this.notation.value = notation;
    this.core.notices.clear();
  }

  /** Once the text has been used, it closes the dialog and calls `done`. */
  submit(done: () => void): void {
    const subject = this.subject.value;
    this.setup.enter({ subject, text: this.text.value, notation: this.notation.value }, () => {
      this.#drafts.value = { ...this.#drafts.value, [subject]: undefined };
      this.core.dialogs.finish();
      done();
    });
  }

  close(): void {
    this.setup.cancel();
    this.core.dialogs.cancel();
  }

  #present(): string {
    const { board, puzzle } = this.core.games;
    if (this.subject.value === "board") return boardText(board.value);
    return this.subject.value === "goal" ? goalText(puzzle.value.goal) : "";
  }
}
