import type { VNode } from "preact";
import { MAX_SIDE } from "../puzzle/board";
import { PATTERN_NAMES, STAGE_NAMES, type GroupingName } from "../puzzle/grouping";
import { LAYOUTS, type Layout } from "../puzzle/layout";
import { Thumbnail } from "./board/thumbnail";
import { useModel } from "./context";
import { Button, Card, Field, NumberInput, options, Select } from "./controls";
import { focusBoard } from "./keys";
import * as words from "./words";

/** The size, the goal and the ways to enter a puzzle. */
export function PuzzleCard(): VNode {
  const { games, setup, editor, reviewer, obstacle } = useModel();
  const goal = setup.goal.value;
  return (
    <Card id="puzzle" title="Puzzle">
      <div class="sizes">
        <Field label="Width">
          <NumberInput value={goal.board.width} max={MAX_SIDE} commit={(width) => setup.resize({ width })} />
        </Field>
        <Field label="Height">
          <NumberInput value={goal.board.height} max={MAX_SIDE} commit={(height) => setup.resize({ height })} />
        </Field>
        <DistanceField />
      </div>
      <div class="goal">
        <LayoutField />
        <GroupingField />
        <Thumbnail goal={goal} />
      </div>
      <div class="row">
        <Button keys="G" press={() => setup.adopt()}>
          Make this the goal
        </Button>
        <Button keys="E" press={() => editor.show()}>
          Paste or edit…
        </Button>
        <Button keys="A" disabled={games.line.value === ""} press={() => setup.restart()}>
          Start again
        </Button>
        <Button keys="W" disabled={!games.begun.value || obstacle.value !== undefined} press={() => reviewer.review()}>
          Review my moves
        </Button>
      </div>
    </Card>
  );
}

function DistanceField(): VNode {
  const { setup, notices } = useModel();
  return (
    <Field label="Mix distance">
      <input
        type="number"
        min={1}
        placeholder="Random"
        autocomplete="off"
        value={setup.distance.value}
        onInput={(event) => {
          setup.distance.value = event.currentTarget.value;
          notices.clear();
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          focusBoard();
          void setup.mix();
        }}
      />
    </Field>
  );
}

function LayoutField(): VNode {
  const { setup } = useModel();
  const goal = setup.goal.value;
  const name = typeof goal.arrangement === "string" ? goal.arrangement : "custom";
  const choose = (layout: Layout | "custom") => layout === "custom" || setup.aimAt(goal.withArrangement(layout));
  return (
    <Field label="Goal">
      <Select value={name} choose={choose}>
        {options(name === "custom" ? [...LAYOUTS, name] : LAYOUTS, words.label)}
      </Select>
    </Field>
  );
}

function GroupingField(): VNode {
  const { setup, preview } = useModel();
  const goal = setup.goal.value;
  const name = typeof goal.grouping === "string" ? goal.grouping : "custom";
  const choose = (choice: GroupingName | "custom" | "mark") => {
    if (choice === "mark") {
      preview.beginMarking();
      focusBoard({ preventScroll: false });
    } else if (choice !== "custom") {
      void setup.aimAt(goal.withGrouping(choice));
    }
  };
  return (
    <Field label="Grouping">
      <Select value={preview.marked.value ? "mark" : name} choose={choose}>
        <option value="none">None: every tile</option>
        <optgroup label="Tiles of one colour are alike">{options(PATTERN_NAMES, words.label)}</optgroup>
        <optgroup label="Only some tiles matter">
          {options(STAGE_NAMES, words.label)}
          <option value="mark">Mark tiles…</option>
        </optgroup>
        {name === "custom" && <option value="custom">Custom</option>}
      </Select>
    </Field>
  );
}
