import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Game } from "../puzzle/game";
import { isOptimal } from "../puzzle/solution";
import type { Review } from "../state/reviewer";
import { useModel } from "./context";
import { Card } from "./controls";
import { revealBoard } from "./focus";
import { MoveList } from "./move-list";
import * as words from "./words";

/** The player's moves with their mistakes marked, beside the best that the service found. */
export function ReviewCard({ review }: { review: Review }): VNode {
  const { games } = useModel();
  const { own, better, best, mistakes, complete } = review;
  const { text, detail = "" } = words.judgement(review);
  const show = (game: Game) => games.view(game);
  useEffect(() => {
    document.querySelector(".cards")?.scrollTo({ top: 0 });
    revealBoard();
  }, [review]);
  return (
    <Card id="review" title="Review">
      <p id="judgement">
        {text} {detail}
        {!complete && " Not every move could be judged."}
      </p>
      <div class="lines">
        <MoveList title="Yours" game={own} mistakes={mistakes} show={show} />
        {better && <MoveList title={isOptimal(best) ? "Optimal" : "Best found"} game={better} show={show} />}
      </div>
    </Card>
  );
}
