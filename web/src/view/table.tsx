/** The board, with what goes above and below it. */

import type { VNode } from "preact";
import { isOptimal } from "../daemon/messages";
import type { Scene } from "./board/scene";
import { Stage } from "./board/stage";
import { useScene } from "./board/use-scene";
import { useModel } from "./context";
import { Button } from "./controls";
import { Player } from "./player";
import { status } from "./status";
import * as words from "./words";

const ZOOM_STEP = 1.5;

export function Table(): VNode {
  const { preview } = useModel();
  const scene = useScene();
  return (
    <section class="table" aria-label="Game">
      <div class="score">
        <Score />
        <ViewTools scene={scene} />
      </div>
      <Stage scene={scene} />
      {preview.marked.value ? <MarkingActions /> : <Actions />}
      <Player />
    </section>
  );
}

function Score(): VNode {
  const model = useModel();
  const [{ text, won }, par] = [status(model), model.par.value];
  return (
    <>
      <p class="tally">
        <strong id="count">{words.moves(model.games.current.value.place)}</strong>
        {par && (
          <span id="par" title={`The shortest solution from the start has ${words.distance(par)}`}>
            Par {!isOptimal(par) && "≤ "}
            {words.number(par.moves.length)}
          </span>
        )}
      </p>
      <p id="status" role="status" class={won ? "good" : undefined}>
        {text}
      </p>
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

function Actions(): VNode {
  const { games, setup, hints, solver, reviewer, playback, solvable } = useModel();
  const begun = games.begun.value;
  const hint = () => {
    playback.pause();
    void hints.ask();
  };
  // Each place holds one button whose job changes, so that it keeps the focus.
  const finished = begun && games.solved.value;
  return (
    <div class="actions">
      <Button icon="mix" keys="M" press={() => setup.mix()}>
        Mix
      </Button>
      <Button
        icon="undo"
        keys="U Control+Z Meta+Z"
        repeats={begun}
        disabled={!begun && !games.previous.value}
        press={() => games.undo()}
      >
        Undo
      </Button>
      {finished ? (
        <Button icon="again" keys="A" press={() => setup.restart()}>
          Again
        </Button>
      ) : (
        <Button icon="hint" keys="H" disabled={!solvable.value} press={hint}>
          Hint
        </Button>
      )}
      {finished ? (
        <Button icon="review" look="primary" keys="W" press={() => reviewer.review()}>
          Review
        </Button>
      ) : solver.busy.value ? (
        <Button icon="stop" look="primary" keys="S Escape" press={() => solver.stop()}>
          Stop
        </Button>
      ) : (
        <Button icon="solve" look="primary" keys="S" disabled={!solvable.value} press={() => solver.solve()}>
          Solve
        </Button>
      )}
    </div>
  );
}

function MarkingActions(): VNode {
  const { preview } = useModel();
  const none = preview.marked.value?.size === 0;
  return (
    <div class="actions">
      <Button keys="Escape" press={() => preview.close()}>
        Cancel
      </Button>
      <Button disabled={none} press={() => (preview.marked.value = new Set())}>
        Clear
      </Button>
      <Button look="primary" disabled={none} press={() => preview.acceptMarks()}>
        Done
      </Button>
    </div>
  );
}
