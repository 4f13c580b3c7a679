import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Goal } from "../../puzzle/goal";
import { paint, wholeScale } from "./paint";
import { paletteFor, SCHEMES } from "./palette";

/** The whole goal, with numbers where they fit. */
export function Thumbnail({ goal }: { goal: Goal }): VNode {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const canvas = ref.current;
    const { board } = goal;
    if (!canvas) return undefined;
    const draw = () => {
      const k = wholeScale(board, canvas);
      const [x, y] = [(canvas.clientWidth - k * board.width) / 2, (canvas.clientHeight - k * board.height) / 2];
      paint(canvas, { board, goal, marks: [] }, paletteFor(goal), { k, x, y });
    };
    draw();
    const listening = new AbortController();
    for (const scheme of Object.values(SCHEMES)) scheme.addEventListener("change", draw, { signal: listening.signal });
    return () => listening.abort();
  }, [goal]);
  return <canvas ref={ref} class="thumbnail" role="img" aria-label="The goal" />;
}
