/** The board, with what goes above and below it. */

import type { VNode } from "preact";
import { isOptimal } from "../puzzle/solution";
import { Actions } from "./actions";
import { BoardView } from "./board/board-view";
import type { Scene } from "./board/scene";
import { useModel } from "./context";
import { Button } from "./controls";
import { Player } from "./player";
import { status } from "./status";
import * as words from "./words";

const ZOOM_STEP = 1.5;

export function Table({ scene }: { scene: Scene }): VNode {
  return (
    <section class="table" aria-label="Game">
      <div class="score">
        <Score />
        <ViewTools scene={scene} />
      </div>
      <BoardView scene={scene} />
      <Actions />
      <Player />
    </section>
  );
}

function Score(): VNode {
  const model = useModel();
  const { text, detail, won } = status(model);
  const par = model.par.value;
  return (
    <>
      <p class="tally">
        <strong id="count">{words.moves(model.games.current.value.count)}</strong>
        {par && (
          <span id="par" title={`The shortest solution from the start has ${words.distance(par)}`}>
            Par {!isOptimal(par) && "≤ "}
            {words.number(par.length)}
          </span>
        )}
      </p>
      <div class="status" role="status">
        <p id="status" class={won ? "good" : undefined}>
          {text}
        </p>
        <p id="detail">{detail}</p>
      </div>
    </>
  );
}

function ViewTools({ scene }: { scene: Scene }): VNode {
  const { preview } = useModel();
  const { camera } = scene;
  const zoomed = camera.zoomed.value;
  return (
    <div class="tools">
      {camera.zoomable.value && (
        <>
          <Button
            icon="zoom-out"
            label="Zoom out"
            keys="-"
            repeats
            disabled={!zoomed}
            press={() => camera.zoomBy(1 / ZOOM_STEP)}
          />
          <Button icon="zoom-in" label="Zoom in" keys="Plus =" repeats press={() => camera.zoomBy(ZOOM_STEP)} />
          <Button icon="fit" label="Whole board" keys="F" pressed={!zoomed} press={() => scene.toggleWhole()} />
        </>
      )}
      <Button
        icon="goal"
        label="Show the goal"
        keys="V"
        pressed={preview.goal.value !== undefined}
        disabled={preview.marked.value !== undefined}
        press={() => preview.toggle()}
      />
    </div>
  );
}
