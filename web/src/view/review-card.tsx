import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { isOptimal } from "../daemon/messages";
import type { Game } from "../puzzle/game";
import { DIRECTIONS } from "../puzzle/moves";
import type { Review } from "../state/reviewer";
import { useModel } from "./context";
import { Button, Card } from "./controls";
import * as words from "./words";

/** A longer list of moves is shown this many at a time, around the game's place. */
const PAGE = 100;

/** The player's moves with their mistakes marked, beside the best that the daemon found. */
export function ReviewCard({ review }: { review: Review }): VNode {
  const { reviewer } = useModel();
  const { own, better, best, mistakes } = review;
  useEffect(() => {
    document.getElementById("review")?.scrollIntoView({ block: "nearest" });
  }, [review]);
  const close = <Button icon="close" label="Close the review" look="quiet" press={() => reviewer.close()} />;
  return (
    <Card id="review" title="Review" aside={close}>
      <p id="judgement">{judgement(review)}</p>
      <div class="lines">
        <MoveList title="Yours" game={own} length={own.place} mistakes={mistakes} />
        {better && (
          <MoveList title={isOptimal(best) ? "Optimal" : "Best found"} game={better} length={best.moves.length} />
        )}
      </div>
      {mistakes.length > 0 && (
        <Button keys="N" repeats press={() => reviewer.nextMistake()}>
          Next mistake
        </Button>
      )}
    </Card>
  );
}

function judgement({ own, better, best, mistakes, complete, remaining }: Review): string {
  if (!better && isOptimal(best)) return "Your solution is optimal.";
  const found = words.count(mistakes.length, "mistake");
  const sentences = [complete ? `You made ${found}.` : `${found} could be proven, and there may be more.`];
  if (!own.solved && remaining)
    sentences.push(`The goal is ${words.distance(remaining)} away ${words.origin(own.place)}.`);
  else if (own.solved && better) sentences.push(`${words.moves(own.place - best.moves.length)} can be saved.`);
  else if (own.solved) sentences.push("No shorter solution was found.");
  return sentences.join(" ");
}

interface MoveListProps {
  readonly title: string;
  readonly game: Game;
  /** How many of the game's moves to list. */
  readonly length: number;
  readonly mistakes?: readonly number[];
}

/** Pressing a move puts its game on the board, just before that move. */
function MoveList({ title, game, length, mistakes }: MoveListProps): VNode {
  const { games } = useModel();
  const { line, place } = games.current.value;
  const current = line === game.line ? place : undefined;
  const first = PAGE * Math.floor(Math.max(Math.min(current ?? 0, length - 1), 0) / PAGE);
  const end = Math.min(first + PAGE, length);
  const moves = useMemo(() => game.at(first).board.trace(game.line.slice(first, end)), [game, first, end]);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Only the list scrolls: `scrollIntoView` would take the board off a small screen.
    const move = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (move) list.current?.scrollTo({ top: move.offsetTop - list.current.clientHeight / 2 });
  }, [current]);
  return (
    <section aria-label={title}>
      <h3>
        {title} <span>{words.moves(length)}</span>
      </h3>
      {length > PAGE && <p>{`Moves ${words.number(first + 1)} to ${words.number(end)}`}</p>}
      <div ref={list} class="moves">
        {moves.map((move, index) => {
          const [at, wrong] = [first + index, mistakes?.includes(first + index)];
          return (
            <button
              key={at}
              class={wrong ? "mistake" : undefined}
              // One stop for Tab in each list; the step keys go along it.
              tabIndex={index === 0 ? 0 : -1}
              aria-label={`Move ${at + 1}, ${words.move(move)}${wrong ? ", a mistake" : ""}`}
              aria-current={at === current}
              onClick={() => games.show(game.at(at))}
            >
              {move.tile}
              {DIRECTIONS[move.direction].arrow}
            </button>
          );
        })}
      </div>
    </section>
  );
}
