import { execFileSync } from "node:child_process";
import { expect, test } from "@playwright/test";
import { arrange, LAYOUTS } from "../../src/puzzle/layout";

test("the page's layouts are the daemon's", () => {
  for (const layout of LAYOUTS) {
    const sizes = [1, 2, 3, 4, 7].flatMap((width) =>
      [2, 3, 6].flatMap((height) => [
        [width, height],
        [height, width],
      ]),
    );
    const boards = sizes.map(([width = 0, height = 0]) => arrange(layout, { width, height }));
    const input = JSON.stringify(boards);
    const replies = execFileSync(process.env.SLIDED ?? "", ["check", "--goal", layout, "--json"], { input });
    const distances = String(replies)
      .trim()
      .split("\n")
      .map((line) => (JSON.parse(line) as { manhattan: number }).manhattan);
    expect(distances).toEqual(boards.map(() => 0));
  }
});
