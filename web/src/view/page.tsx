import type { VNode } from "preact";
import { useModel } from "./context";
import { EditorDialog } from "./editor-dialog";
import { Header } from "./header";
import { NoticeBar } from "./notice-bar";
import { ObstacleCard } from "./obstacle-card";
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
  edit: "E",
  "see goal": "V",
  "set goal": "G",
  review: "W",
});

export function Page(): VNode {
  const { editor, token, obstacle, reviewer } = useModel();
  return (
    <>
      <main>
        <Header />
        <Table />
        <div class="cards">
          {obstacle.value && <ObstacleCard obstacle={obstacle.value} />}
          {reviewer.current.value && <ReviewCard review={reviewer.current.value} />}
          <SolverCard />
          <PuzzleCard />
        </div>
        <Footer />
      </main>
      {editor.open.value ? <EditorDialog /> : <NoticeBar />}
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
