import type { VNode } from "preact";
import { BLANK, cellAt, type Size } from "../puzzle/board";
import { PLACEABLE_SIDES } from "../state/placer";
import { useModel } from "./context";
import { Button, Dialog, Field, options, Select } from "./controls";
import { returnToBoard } from "./focus";

export function PlacerDialog(): VNode {
  const { placer, editor, dialogs } = useModel();
  const draft = placer.draft.value;
  const next = placer.next.value;
  const submit = () => {
    placer.submit();
    returnToBoard();
  };
  return (
    <Dialog
      title="Enter a board"
      action="Use this board"
      disabled={next !== undefined}
      submit={submit}
      close={() => dialogs.cancel()}
    >
      <div class="placer" style={{ "--columns": draft.width, "--rows": draft.height }}>
        <div class="settings">
          <SideField label="Width" side="width" />
          <SideField label="Height" side="height" />
          <Button press={() => editor.open("board")}>Type it</Button>
        </div>
        <div class="prompt">
          <p role="status">
            {next === undefined ? (
              "Tap a tile to take it out"
            ) : (
              <>
                Tap where tile <b>{next}</b> is
              </>
            )}
          </p>
          <Button look="quiet" disabled={placer.isEmpty.value} press={() => placer.reset()}>
            Clear
          </Button>
        </div>
        <div class="cells">
          {draft.tiles.map((tile, index) => {
            const { x, y } = cellAt(draft, index);
            const label = `Row ${y + 1}, column ${x + 1}: ${tile === BLANK ? "empty" : `tile ${tile}`}`;
            return (
              <Button key={index} label={label} press={() => placer.press(index)}>
                {tile === BLANK ? undefined : tile}
              </Button>
            );
          })}
        </div>
      </div>
    </Dialog>
  );
}

function SideField({ label, side }: { label: string; side: keyof Size }): VNode {
  const { placer } = useModel();
  return (
    <Field label={label}>
      <Select value={String(placer.draft.value[side])} choose={(cells) => placer.reset({ [side]: Number(cells) })}>
        {options(PLACEABLE_SIDES, String)}
      </Select>
    </Field>
  );
}
