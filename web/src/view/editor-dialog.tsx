import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Notation } from "../service/messages";
import type { TextPlace } from "../puzzle/bad-input";
import type { Subject } from "../state/setup";
import { useModel } from "./context";
import { Button, Dialog, Field, options, Select } from "./controls";
import { returnToBoard } from "./focus";
import { NoticeBar } from "./notice-bar";
import { NOTATIONS } from "./words";

const SUBJECTS: Record<Subject, { name: string; help: string; action: string }> = {
  board: { name: "A board or a link", help: "One row a line, with 0 for the blank", action: "Use this board" },
  goal: { name: "A goal", help: "One row a line, with ? for tiles that do not matter", action: "Use this goal" },
  scramble: { name: "A scramble", help: "The moves that make the board from the goal", action: "Use this scramble" },
  moves: { name: "Moves to play", help: "The moves to make from the present position", action: "Play these moves" },
};

export function EditorDialog(): VNode {
  const { editor, notices } = useModel();
  const subject = editor.subject.value;
  const { help, action } = SUBJECTS[subject];
  const isMoves = subject === "scramble" || subject === "moves";
  const field = useRef<HTMLTextAreaElement>(null);
  const fault = notices.current.value?.place;
  useEffect(() => {
    if (field.current && fault) selectAt(field.current, fault);
  }, [fault]);
  return (
    <Dialog
      title="Paste or edit"
      action={action}
      submit={() => editor.submit(returnToBoard)}
      close={() => editor.close()}
      notice={<NoticeBar />}
    >
      <div class="row">
        <Field label="The text is">
          <Select value={subject} choose={(subject) => editor.open(subject)}>
            {options(Object.keys(SUBJECTS) as Subject[], (subject) => SUBJECTS[subject].name)}
          </Select>
        </Field>
        {isMoves && (
          <Field label="Moves say">
            <Select value={editor.notation.value} choose={(notation) => editor.chooseNotation(notation)}>
              {options(Object.keys(NOTATIONS) as Notation[], (notation) => NOTATIONS[notation])}
            </Select>
          </Field>
        )}
      </div>
      <Field label={help}>
        <textarea
          ref={field}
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
    </Dialog>
  );
}

function selectAt(field: HTMLTextAreaElement, { line, character }: TextPlace): void {
  const lines = field.value.split("\n", line);
  const characters = Array.from(lines.pop() ?? "");
  const start = [...lines, characters.slice(0, character - 1).join("")].join("\n").length;
  field.focus();
  field.setSelectionRange(start, start + (characters[character - 1]?.length ?? 0));
}
