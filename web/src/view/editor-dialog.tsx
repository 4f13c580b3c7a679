import type { VNode } from "preact";
import type { Notation } from "../daemon/messages";
import type { Subject } from "../state/editor";
import { useModel } from "./context";
import { Button, Dialog, Field, options, Select } from "./controls";
import { NoticeBar } from "./notice-bar";

const SUBJECTS: Record<Subject, { name: string; help: string; action: string }> = {
  board: { name: "A board or a link", help: "One row a line, with 0 for the blank", action: "Use this board" },
  goal: { name: "A goal", help: "One row a line, with ? for tiles that do not matter", action: "Use this goal" },
  scramble: { name: "A scramble", help: "The moves that make the board from the goal", action: "Use this scramble" },
  moves: { name: "Moves to play", help: "The moves to make from the present position", action: "Play these moves" },
};

const NOTATIONS: Record<Notation, string> = {
  "tile-direction": "Where the tile goes",
  "blank-direction": "Where the blank goes",
  "tile-numbers": "The tiles' numbers",
  clicks: "The tiles to click",
};

export function EditorDialog(): VNode {
  const { editor } = useModel();
  const subject = editor.subject.value;
  const { help, action } = SUBJECTS[subject];
  const isMoves = subject === "scramble" || subject === "moves";
  return (
    <Dialog title="Paste or edit" action={action} submit={() => editor.submit()} close={() => editor.close()}>
      <div class="row">
        <Field label="The text is">
          <Select value={subject} choose={(subject) => editor.choose(subject)}>
            {options(Object.keys(SUBJECTS) as Subject[], (subject) => SUBJECTS[subject].name)}
          </Select>
        </Field>
        {isMoves && (
          <Field label="Moves say">
            <Select value={editor.notation.value} choose={(notation) => (editor.notation.value = notation)}>
              {options(Object.keys(NOTATIONS) as Notation[], (notation) => NOTATIONS[notation])}
            </Select>
          </Field>
        )}
      </div>
      <Field label={help}>
        <textarea
          wrap={isMoves ? "soft" : "off"}
          spellcheck={false}
          autocapitalize="off"
          required
          value={editor.text.value}
          onInput={(event) => editor.write(event.currentTarget.value)}
        />
      </Field>
      <Button look="quiet" disabled={editor.draft.value === undefined} press={() => editor.write(undefined)}>
        Discard the draft
      </Button>
      <NoticeBar />
    </Dialog>
  );
}
