import type { VNode } from "preact";
import type { Model } from "../state/model";
import { useModel } from "./context";
import { Button, type ButtonProps } from "./controls";

/** The row of buttons under the board. Each place holds one button whose job changes, so that it keeps the focus. */
export function Actions(): VNode {
  return (
    <div class="actions">
      {buttons(useModel()).map((props, place) => (
        <Button key={place} {...props} />
      ))}
    </div>
  );
}

function buttons(model: Model): ButtonProps[] {
  const { games, preview, reviewer, solvability } = model;
  if (preview.marked.value) return marking(model);
  if (reviewer.current.value) return [mix(model), hint(model), ...reviewing(model)];
  const always = [mix(model), undo(model)];
  if (solvability.obstacle.value) return [...always, ...unsolvable(model)];
  if (games.begun.value && games.solved.value) return [...always, ...finished(model)];
  return [...always, hint(model), solve(model)];
}

function mix({ setup }: Model): ButtonProps {
  return { children: "Mix", icon: "mix", keys: "M", press: () => setup.mix() };
}

function undo({ games, play }: Model): ButtonProps {
  return {
    children: "Undo",
    icon: "undo",
    keys: "U Control+Z Meta+Z",
    repeats: games.begun.value,
    disabled: !games.begun.value && !games.earlier.value,
    press: () => play.undo(),
  };
}

function hint({ hints, playback, preview, solvability }: Model): ButtonProps {
  const press = () => {
    playback.pause();
    preview.close();
    hints.ask();
  };
  return { children: "Hint", icon: "hint", keys: "H", disabled: !solvability.isOpen.value, press };
}

function solve({ games, solver, preview, solvability }: Model): ButtonProps {
  if (solver.busy.value) {
    return { children: "Stop", icon: "stop", look: "primary", keys: "S Escape", press: () => solver.stop() };
  }
  const press = () => {
    preview.close();
    solver.solve();
  };
  const look = games.solution.value ? undefined : "primary";
  return { children: "Solve", icon: "solve", look, keys: "S", disabled: !solvability.isOpen.value, press };
}

function finished({ games, setup, reviewer }: Model): ButtonProps[] {
  const stage = setup.nextStage.value;
  const again: ButtonProps = { children: "Again", icon: "again", keys: "A", press: () => setup.restart() };
  const review: ButtonProps = {
    children: "Review",
    icon: "review",
    keys: "W",
    disabled: games.current.value.ownMoves === "",
    press: () => reviewer.review(),
  };
  if (!stage) return [again, { ...review, look: "primary" }];
  return [
    again,
    review,
    { children: "Next stage", icon: "goal", look: "primary", keys: "N", press: () => setup.aimAt(stage) },
  ];
}

function reviewing({ reviewer }: Model): ButtonProps[] {
  return [
    { children: "End review", icon: "close", keys: "W Escape", press: () => reviewer.close() },
    {
      children: "Next mistake",
      icon: "review",
      look: "primary",
      keys: "N",
      repeats: true,
      disabled: reviewer.current.value?.mistakes.length === 0,
      press: () => reviewer.nextMistake(),
    },
  ];
}

function unsolvable({ games, setup, placer, solvability }: Model): ButtonProps[] {
  const correct: ButtonProps = { children: "Correct it", icon: "edit", keys: "C", press: () => placer.correct() };
  if (!solvability.confirmed.value) {
    return [
      { ...correct, look: "primary" },
      { children: "It is right", icon: "tick", keys: "R", press: () => solvability.confirm() },
    ];
  }
  const tiles = solvability.repair.value;
  if (!tiles) return [correct];
  const press = () => setup.startFrom(games.board.value.swapping(tiles));
  // It takes another place than the answer before it, so that a double tap swaps nothing.
  return [{ children: "Swap", icon: "swap", keys: "R", press }, correct];
}

function marking({ preview }: Model): ButtonProps[] {
  const disabled = preview.marked.value?.size === 0;
  return [
    { children: "Cancel", keys: "Escape", press: () => preview.close() },
    { children: "Clear", disabled, press: () => preview.clearMarks() },
    { children: "Done", look: "primary", keys: "D", disabled, press: () => preview.acceptMarks() },
  ];
}
