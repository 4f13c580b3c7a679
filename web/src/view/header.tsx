import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { linkTo } from "../state/address";
import { Task } from "../state/task";
import { useModel } from "./context";
import { Button } from "./controls";

const CONFIRMATION_MS = 1500;

export function Header(): VNode {
  return (
    <header>
      <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
        <rect width="24" height="24" rx="6" />
        <path d="M5 5h5v5H5zm9 0h5v5h-5zM5 14h5v5H5z" />
      </svg>
      <h1>slided</h1>
      <p>Play a sliding-tile puzzle, or watch it solved.</p>
      <CopyLink />
      <SaveSvg />
    </header>
  );
}

function CopyLink(): VNode {
  const { games, notices } = useModel();
  const copied = useSignal(false);
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(new URL(linkTo(games.current.value), location.href).href);
      copied.value = true;
      setTimeout(() => (copied.value = false), CONFIRMATION_MS);
    } catch {
      notices.fail("The browser keeps this page from the clipboard. Copy the link from the address bar.");
    }
  };
  return (
    <Button look="quiet" press={copy}>
      {copied.value ? "Copied" : "Copy link"}
    </Button>
  );
}

function SaveSvg(): VNode {
  const { games, daemon, notices } = useModel();
  const [task] = useState(() => new Task(notices));
  const save = async (signal: AbortSignal) => {
    const { board, puzzle } = games.current.value;
    const svg = await daemon.render(board, puzzle.goal, signal);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = `slided-${board.width}x${board.height}.svg`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return (
    <Button look="quiet" press={() => task.run({ label: "Drawing the board" }, save)}>
      Save SVG
    </Button>
  );
}
