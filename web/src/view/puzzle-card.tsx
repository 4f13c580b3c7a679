import type { VNode } from "preact";
import { MAX_SIDE } from "../puzzle/board";
import { PATTERN_NAMES, STAGE_NAMES, type GroupingName } from "../puzzle/grouping";
import { LAYOUTS, type Layout } from "../puzzle/layout";
import { METRICS, type Metric } from "../puzzle/metric";
import { Thumbnail } from "./board/thumbnail";
import { useModel } from "./context";
import { Button, Card, Field, NumberInput, options, Select } from "./controls";
import { focusBoard, returnToBoard } from "./focus";
import { SaveSvg } from "./save-svg";
import * as words from "./words";

const METRIC_NAMES: Record<Metric, string> = { "single-tile": "Each tile that slides", "multi-tile": "Each click" };

/** The size, the goal and the ways to enter a puzzle. */
export function PuzzleCard(): VNode {
  const { games, setup, editor, listing, reviewer, solver, solvability } = useModel();
  const goal = setup.goal.value;
  const canReview = games.recorded.value.ownMoves !== "" && !solvability.obstacle.value && !solver.busy.value;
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
      <Field label="One move is">
        <Select value={games.puzzle.value.metric} choose={(metric) => setup.countIn(metric)}>
          {options(METRICS, (metric) => METRIC_NAMES[metric])}
        </Select>
      </Field>
      <div class="row">
        <Button keys="G" press={() => setup.adopt()}>
          Make this the goal
        </Button>
        <Button keys="E" press={() => editor.open()}>
          Paste or edit…
        </Button>
        <Button keys="A" disabled={games.line.value === ""} press={() => setup.restart()}>
          Start again
        </Button>
        <Button keys="W" disabled={!canReview} press={() => reviewer.review()}>
          Review my moves
        </Button>
        <Button keys="L" disabled={games.line.value === ""} press={() => listing.open()}>
          List the moves…
        </Button>
        <SaveSvg />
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
          setup.mix();
        }}
      />
    </Field>
  );
}

function LayoutField(): VNode {
  const { setup } = useModel();
  const goal = setup.goal.value;
  const name = typeof goal.arrangement === "string" ? goal.arrangement : "custom";
  const choose = (layout: Layout | "custom") => {
    if (layout !== "custom") setup.aimAt(goal.withArrangement(layout));
  };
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
      returnToBoard();
    } else {
      preview.close();
      if (choice !== "custom") setup.aimAt(goal.withGrouping(choice));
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
