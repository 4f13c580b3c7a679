import type { VNode } from "preact";
import { linkWithMoves, writeLink } from "../puzzle/link";
import { useCopy } from "./clipboard";
import { useModel } from "./context";
import { Button } from "./controls";

export function Header(): VNode {
  const { placer } = useModel();
  return (
    <header>
      <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M5 5h5v5H5zm9 0h5v5h-5zM5 14h5v5H5z" />
      </svg>
      <h1>slided</h1>
      <p>Play a sliding-tile puzzle, or solve the one in your hand.</p>
      <Button keys="B" press={() => placer.open()}>
        Enter a board
      </Button>
      <CopyLink />
    </header>
  );
}

/** Copies a link to the puzzle with its solution, or where there is none to the present position. */
function CopyLink(): VNode {
  const { games, listing, notices } = useModel();
  const { copied, copy } = useCopy(() => {
    if (games.solution.value) listing.open("link");
    else notices.fail("The browser keeps this page from the clipboard. Copy the link from the address bar.");
  });
  const press = () => {
    const game = games.current.value;
    const withSolution = game.solution && linkWithMoves(game);
    if (game.solution && !withSolution)
      notices.note("The solution is too long for a link, which has only the position.");
    return copy(new URL(withSolution ?? writeLink(game.remainder), location.href).href);
  };
  return (
    <Button look="quiet" press={press}>
      {copied ? "Copied" : "Copy link"}
    </Button>
  );
}
