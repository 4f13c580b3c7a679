import { expect } from "@playwright/test";
import { HARDEST, solved } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

/** The tiles in view, gathered by their colour. */
async function byColour(player: Player): Promise<string[]> {
  const tiles = await player.tiles();
  const colours = [...new Set(tiles.map(({ colour }) => colour))];
  return colours.map((colour) => tiles.flatMap((tile) => (tile.colour === colour ? tile.tile : [])).join(" "));
}

test("a grouping colours the tiles by group", async ({ player }) => {
  await player.open(solved(3));
  const groups = {
    Rows: ["1 2 3", "4 5 6", "7 8"],
    Fringe: ["1 2 3 4 7", "5 6 8"],
    "Split fringe": ["1 2 3", "4 7", "5 6", "8"],
    Diagonals: ["1", "2 4", "3 5 7", "6 8"],
    Checkerboard: ["1 3 5 7", "2 4 6 8"],
    "First row": ["1", "2", "3", "4 5 6 7 8"],
  };
  for (const [name, expected] of Object.entries(groups)) {
    await player.choose("Grouping", name);
    await expect.poll(() => byColour(player)).toEqual(expected);
  }
});

test("tiles of one group may end in any order", async ({ player }) => {
  await player.open("#size=3x3&board=3,2,1,4,5,6,7,0,8&grouping=rows");
  await player.press("Hint");
  await player.expectStatus("Slide tile 8 left: 1 move to go");
  await player.slide("L");
  await player.expectStatus("Solved in par!");
});

test("a goal that every board meets still gets a board", async ({ player }) => {
  await player.open("#size=3x3&groups=0,0,0,0,0,0,0,0,0");
  await player.expectStatus("At the goal. Press Mix.");
});

test("a stage is practised against its par, and play goes on from it", async ({ page, player }) => {
  await player.open("#size=3x3&board=1,0,2,4,5,3,7,8,6");
  await player.choose("Grouping", "First row");
  await expect(page.locator("#par")).toHaveText("Par 2");
  await player.slide("RLLU");
  await player.expectStatus("Solved, 2 over par!");
  await player.press("Again");
  await player.slide("LU");
  await player.expectStatus("Solved in par!");

  await player.choose("Grouping", "None: every tile");
  await player.slide("U");
  await player.expectStatus("Solved!");
});

test("marked tiles are the only ones that matter, in the link too", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.choose("Grouping", "Mark tiles…");
  for (const tile of [1, 8, 5, 1]) await player.click(tile);
  await player.expectStatus("Press the tiles that matter: 2 marked");
  await player.press("Done");
  await expect(page).toHaveURL(/&groups=0,0,0,0,5,0,0,8,0$/);
  await expect.poll(() => byColour(player)).toEqual(["8", "6 7 2 4 3 1", "5"]);
  await player.press("Solve");
  await player.expectStatus(/proven optimal$/);
  await page.getByRole("slider").press("End");
  await player.expectStatus("Solved in par!");
  expect(await player.board()).toMatch(/^. . .\/. 5 .\/. 8 .$/);
});

test("a goal can be typed with wildcards, and is given back so", async ({ page, player }) => {
  const goal = "3 2 1\n? ? ?\n? ? ?";
  await player.open(HARDEST);
  await player.enter(goal, "A goal");
  await player.press("Solve");
  await player.expectStatus(/proven optimal$/);
  await page.getByRole("slider").press("End");
  await expect.poll(() => player.board()).toMatch(/^3 2 1\//);
  await player.press("Paste or edit…");
  await expect(page.getByRole("textbox")).toHaveValue(goal);
});
