import { expect } from "@playwright/test";
import { Goal } from "../src/puzzle/goal";
import { arrange } from "../src/puzzle/layout";
import { undoing } from "../src/puzzle/moves";
import { nextStage } from "../src/puzzle/stage";
import { HARDEST, solved, turned } from "./support/boards";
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

  await player.press("Next stage");
  await expect(player.select("Grouping")).toHaveValue("none");
  await player.slide("U");
  await player.expectStatus("Solved!");
  await expect(player.button("Next stage")).toBeHidden();
});

test("marked tiles are the only ones that matter, in the link too", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.choose("Grouping", "Mark tiles…");
  for (const tile of [1, 8, 5, 1]) await player.click(tile);
  await player.expectStatus("Mark the tiles that matter: 2");
  await player.press("Done");
  await expect(page).toHaveURL(/&groups=0,0,0,0,5,0,0,8,0$/);
  await expect.poll(() => byColour(player)).toEqual(["8", "6 7 2 4 3 1", "5"]);
  await player.press("Solve");
  await player.expectVerdict(/, proven optimal$/);
  await page.getByRole("slider").press("End");
  await player.expectStatus("Solved in par!");
  expect(await player.board()).toMatch(/^. . .\/. 5 .\/. 8 .$/);
});

test("a goal can be typed with wildcards, and is given back so", async ({ page, player }) => {
  const goal = "3 2 1\n? ? ?\n? ? ?";
  await player.open(HARDEST);
  await player.enter(goal, "A goal");
  await player.press("Solve");
  await player.expectVerdict(/, proven optimal$/);
  await page.getByRole("slider").press("End");
  await expect.poll(() => player.board()).toMatch(/^3 2 1\//);
  await player.press("Paste or edit…");
  await expect(page.getByRole("textbox")).toHaveValue(goal);
});

test("the blank of a goal with wildcards is free only if it is not written", async ({ page, player }) => {
  const groups = {
    "? ? ?/? ? ?/7 8 _": "0,0,0,0,0,0,7,8,9",
    "? ? ?/? ? ?/7 8 9": "0,0,0,0,0,0,7,8,9",
    "Goal 1\n1 2 3/? ? ?/? ? ?": "1,2,3,0,0,0,0,0,0",
    "? ? ?/? ? ?/7 8 0": "0,0,0,0,0,0,7,8,9",
  };
  await player.open(HARDEST);
  for (const [goal, expected] of Object.entries(groups)) {
    await player.choose("Grouping", "None: every tile");
    await expect(page).not.toHaveURL(/groups/);
    await player.enter(goal, "A goal");
    await expect(page).toHaveURL(({ hash }) => hash.endsWith(`&groups=${expected}`));
  }
});

test("each stage leads to the next, by rows or by rows and columns", () => {
  const board = arrange("blank-first", { width: 5, height: 5 });
  const stagesAfter = (goal: Goal): number[] => {
    const next = goal.grouped ? nextStage(goal, board) : undefined;
    return next ? [next.markedTiles.length, ...stagesAfter(next)] : [];
  };
  const goal = new Goal(board);
  expect(stagesAfter(goal.withGrouping("first-row"))).toEqual([10, 15, 24]);
  expect(stagesAfter(goal.withGrouping("first-row-and-column"))).toEqual([16, 24]);
  expect(stagesAfter(goal.withGrouping("rows"))).toEqual([24]);
  expect(nextStage(goal.withGrouping("first-row"), board)?.grouping).toBe("first-two-rows");
});

test("after a mix at a distance, a stage keeps its par and going on swaps no tiles", async ({ page, player }) => {
  await player.open(`${HARDEST}&grouping=first-row`);
  // Half of the service's boards could not reach the whole goal.
  for (let mix = 0; mix < 8; mix++) {
    await player.type("Mix distance", "4");
    await player.settle();
    await expect(page.locator("#par")).toHaveText("Par 4");
    const board = await player.board();
    await player.choose("Grouping", "None: every tile");
    expect(await player.board()).toBe(board);
    await player.choose("Grouping", "First row");
  }
});

test("tiles are marked by keyboard, and keep their marks through another goal and size", async ({ page, player }) => {
  const expectLink = (end: string) => expect(page).toHaveURL(({ hash }) => hash.endsWith(end));
  await player.open(HARDEST);
  await player.choose("Grouping", "Mark tiles…");
  await player.slide("DD RD ");
  await player.expectVerdict("Tile 8 is marked");
  await player.choose("Goal", "Snake");
  await player.expectStatus("Mark the tiles that matter: 2");
  await player.slide("d");
  await expectLink("&goal=snake&groups=0,0,0,0,0,6,0,8,0");

  await player.choose("Goal", "Blank last");
  await expectLink("&groups=0,0,0,6,0,0,0,8,0");
  await player.type("Width", "2");
  await expect(page.getByRole("alert")).toHaveText("This size lacks the marked tile 8.");
  await expectLink("&groups=0,0,0,6,0,0");
  await player.type("Width", "4");
  await expectLink("&groups=0,0,0,6,0,0,0,8,0,0,0,0");
});

test("a whole goal that is pasted ends a stage", async ({ player }) => {
  await player.open(`${HARDEST}&grouping=first-row`);
  await player.enter("1 2 3/4 5 6/7 8 0", "A goal");
  await expect(player.select("Grouping")).toHaveValue("none");
});

test("par follows a shorter solution than its own search found", async ({ page, player }) => {
  const scramble = ["R", "D", "L", "U"]
    .map((letter) => letter.repeat(19))
    .join("")
    .repeat(3);
  const board = arrange("blank-last", { width: 20, height: 20 }).after(scramble);
  const par = async () => Number((await page.locator("#par").innerText()).replace(/\D/g, ""));
  await player.open(`#size=20x20&board=${board.tiles.join()}&grouping=rows`);
  expect(await par()).toBeGreaterThan(scramble.length);
  await player.enter(undoing(scramble), "Moves to play");
  await expect.poll(par).toBe(scramble.length);
  await player.press("Again");
  expect(await par()).toBe(scramble.length);
});

for (const forcedColors of ["none", "active"] as const) {
  test(`groups have names as well as colours, with forced colours ${forcedColors}`, async ({ page, player }) => {
    await page.emulateMedia({ forcedColors });
    await player.open(`${turned(6)}&grouping=rows`);
    await player.tile(1);
    for (const { tile, name } of await player.tiles()) expect(name).toBe("ABCDEF"[Math.floor((tile - 1) / 6)]);
  });
}
