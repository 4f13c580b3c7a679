import type { VNode } from "preact";
import type { Scene } from "./board/scene";
import { useModel } from "./context";
import { EditorDialog } from "./editor-dialog";
import { Header } from "./header";
import { ListingDialog } from "./listing-dialog";
import { NoticeBar } from "./notice-bar";
import { ObstacleCard } from "./obstacle-card";
import { PlacerDialog } from "./placer-dialog";
import { PuzzleCard } from "./puzzle-card";
import { ReviewCard } from "./review-card";
import { SolverCard } from "./solver-card";
import { Table } from "./table";
import { TokenDialog } from "./token-dialog";

const KEYS = Object.entries({
  slide: "←↑↓→",
  mix: "M",
  undo: "U",
  hint: "H",
  solve: "S",
  play: "P",
  step: ",.",
  list: "L",
  enter: "B",
  edit: "E",
  "see goal": "V",
  review: "W",
});

const DIALOGS = { editor: EditorDialog, placer: PlacerDialog, listing: ListingDialog };

export function Page({ scene }: { scene: Scene }): VNode {
  const { dialogs, token, solvability, reviewer } = useModel();
  const obstacle = solvability.obstacle.value;
  const review = reviewer.current.value;
  // A dialog covers the page, and so shows any notice itself.
  const DialogOrNotice = dialogs.current.value ? DIALOGS[dialogs.current.value] : NoticeBar;
  return (
    <>
      <main>
        <Header />
        <Table scene={scene} />
        <div class="cards">
          {obstacle && <ObstacleCard obstacle={obstacle} />}
          {review ? <ReviewCard review={review} /> : <SolverCard />}
          <PuzzleCard />
        </div>
        <Footer />
      </main>
      <DialogOrNotice />
      {token.open.value && <TokenDialog />}
    </>
  );
}

function Footer(): VNode {
  return (
    <footer>
      <p id="keys">
        {KEYS.map(([action, keys]) => (
          <span key={action}>
            {Array.from(keys, (key) => (
              <kbd key={key}>{key}</kbd>
            ))}{" "}
            {action}
          </span>
        ))}
      </p>
      <a href="licenses.txt">Licences</a>
    </footer>
  );
}
