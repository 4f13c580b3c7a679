import type { VNode } from "preact";
import type { Obstacle } from "../service/service";
import { useModel } from "./context";
import { Card } from "./controls";

/** Why the board is unsolvable, and what to do about it. */
export function ObstacleCard({ obstacle }: { obstacle: Obstacle }): VNode {
  const { games, solvability } = useModel();
  const tiles = solvability.repair.value;
  return (
    <Card id="obstacle" title="This board cannot reach its goal">
      {solvability.confirmed.value ? (
        <p id="explanation">
          {/* Moves change the count that the explanation gives, though never its verdict or its repair. */}
          {games.begun.value && "Before your moves: "}
          {obstacle.explanation}
        </p>
      ) : (
        <p>
          Two tiles that have changed places are enough to cause this. Compare the board and the goal with your puzzle.
        </p>
      )}
      {tiles && (
        <p>
          A solution after the swap fits a real puzzle only if you lift out {tiles.join(" and ")} and swap them there
          too.
        </p>
      )}
    </Card>
  );
}
