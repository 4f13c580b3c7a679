import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Mistake } from "../service/service";
import type { Game } from "../puzzle/game";
import { DIRECTIONS, type Move } from "../puzzle/moves";
import { useModel } from "./context";
import { revealBoard } from "./focus";
import * as words from "./words";

/** A longer list of moves is shown this many at a time, around the game's place. */
const PAGE = 100;

interface MoveListProps {
  readonly title: string;
  readonly game: Game;
  readonly mistakes?: readonly Mistake[];
  /** Puts the game on the board, just before the move that was pressed. */
  readonly show: (game: Game) => void;
}

/** The moves of a game's line. */
export function MoveList({ title, game, mistakes, show }: MoveListProps): VNode {
  const onBoard = useModel().games.current.value;
  const current = onBoard.hasLineOf(game) ? onBoard.count : undefined;
  const first = PAGE * Math.floor(Math.max(Math.min(current ?? 0, game.length - 1), 0) / PAGE);
  const moves = useMemo(() => pageOf(game, first), [game.line, game.puzzle, first]);
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Only the list scrolls: `scrollIntoView` would take the board off a small screen.
    const move = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (move) list.current?.scrollTo({ top: move.offsetTop - list.current.clientHeight / 2 });
  }, [current]);
  const press = (place: number) => {
    show(game.at(place));
    revealBoard();
  };
  return (
    <section class="line" aria-label={title}>
      <h3>
        {title} <span>{words.moves(game.length)}</span>
      </h3>
      {game.length > PAGE && <p>{`Moves ${words.number(first + 1)} to ${words.number(first + moves.length)}`}</p>}
      <div ref={list} class="moves">
        {moves.map(({ move, place }, index) => {
          const isMistake = mistakes?.some((mistake) => mistake.place === place);
          return (
            <button
              key={index}
              class={isMistake ? "mistake" : undefined}
              // One stop for Tab in each list; the step keys go along it.
              tabIndex={index === 0 ? 0 : -1}
              aria-label={`Move ${first + index + 1}, ${words.move(move)}${isMistake ? ", a mistake" : ""}`}
              aria-current={first + index === current}
              onClick={() => press(place)}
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

/** The moves that follow the first so many, each with its place. */
function pageOf(game: Game, first: number): { move: Move; place: number }[] {
  const start = game.atCount(first);
  let end = start.place;
  const moves = start.board.trace(game.line.slice(start.place, start.stepping(PAGE).place), game.puzzle.metric);
  return moves.map((move) => {
    const place = end;
    end += move.count;
    return { move, place };
  });
}
