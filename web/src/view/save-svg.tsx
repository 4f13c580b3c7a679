import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Task } from "../state/task";
import { useModel } from "./context";
import { Button } from "./controls";

/** Saves a picture of what is in the board's place. */
export function SaveSvg(): VNode {
  const { games, preview, service, notices } = useModel();
  const [task] = useState(() => new Task(notices));
  const save = async (signal: AbortSignal) => {
    const shownGoal = preview.goal.value;
    const board = shownGoal?.board ?? games.board.value;
    const svg = await service.render(board, shownGoal ?? games.puzzle.value.goal, signal);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = `slided-${board.width}x${board.height}${shownGoal ? "-goal" : ""}.svg`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return <Button press={() => task.run({ label: "Drawing the board" }, save)}>Save SVG</Button>;
}
