import type { VNode } from "preact";
import type { Obstacle } from "../daemon/daemon";
import { useModel } from "./context";
import { Button, Card } from "./controls";
import { focusBoard } from "./keys";

/** Why the board is unsolvable, and the button that repairs it. */
export function ObstacleCard({ obstacle: { explanation, repair } }: { obstacle: Obstacle }): VNode {
  const { games, setup } = useModel();
  const swap = (tiles: readonly [number, number]) => {
    setup.swap(tiles);
    focusBoard();
  };
  return (
    <Card id="obstacle" title="This board cannot reach its goal">
      <p id="explanation">
        {/* Moves change the count that the explanation gives, though never its verdict or its repair. */}
        {games.begun.value && "Before your moves: "}
        {explanation}
      </p>
      {repair && (
        <Button keys="R" press={() => swap(repair)}>
          Swap {repair.join(" and ")}
        </Button>
      )}
    </Card>
  );
}
