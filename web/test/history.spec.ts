import { expect } from "@playwright/test";
import { AFTER_TEN, HARDEST, HARDEST_BOARD, TEN_MOVES } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

test.beforeEach(async ({ player }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
});

const REPLACEMENTS: Record<string, (player: Player) => Promise<void>> = {
  "a mix": (player) => player.press("Mix"),
  "a new goal": (player) => player.press("Make this the goal"),
  "a new size": (player) => player.type("Width", "5"),
};

for (const [name, replace] of Object.entries(REPLACEMENTS)) {
  test(`Undo and Back each bring back the game after ${name}`, async ({ page, player }) => {
    for (const restore of [() => player.press("Undo"), () => page.goBack()]) {
      await replace(player);
      await player.expectCount("0 moves");
      await restore();
      await player.expectBoard(AFTER_TEN);
      await player.expectCount("10 moves");
      await expect(page.getByLabel("Width")).toHaveValue("3");
      await expect(player.select("Goal")).toHaveValue("blank-last");
    }
  });
}

test("an Undo too many says that the game has changed, and offers the way back", async ({ page, player }) => {
  await player.press("Make this the goal");
  await player.slide("Uuuu");
  await player.expectPlace("9 of 10");
  await expect(page.getByRole("alert")).toHaveText("This is an earlier game.");
  await player.press("Go forward");
  await player.expectPlace("0 of 1");
  await expect(page.getByRole("alert")).toBeHidden();
});

test("the steps of a change of size make one game", async ({ page, player }) => {
  const entries = await page.evaluate(() => history.length);
  for (const [side, cells] of [
    ["Width", "4"],
    ["Width", "5"],
    ["Height", "4"],
  ] as const) {
    await player.type(side, cells);
    await player.settle();
  }
  await expect(page).toHaveURL(/size=5x4/);
  expect(await page.evaluate(() => history.length)).toBe(entries + 1);
  await player.press("Undo");
  await player.expectBoard(AFTER_TEN);
});

test("a custom goal comes back after a change of size", async ({ player }) => {
  await player.press("Make this the goal");
  await player.type("Height", "4");
  await player.settle();
  await expect(player.select("Goal")).toHaveValue("blank-last");
  await player.press("Undo");
  await player.press("Show the goal");
  await player.expectBoard(AFTER_TEN);
});

test("a reload keeps the last move, the moves to undo and redo, and the earlier games", async ({ page, player }) => {
  await player.press("Make this the goal");
  await player.slide("UUuL");
  await page.keyboard.press("u");
  const board = await player.board();
  await page.reload();
  await player.expectBoard(board);
  await player.press("Next move");
  await player.expectCount("2 moves");
  for (const count of ["1 move", "0 moves", "10 moves"]) {
    await player.press("Undo");
    await player.expectCount(count);
  }
  await player.expectBoard(AFTER_TEN);
});

test("a new tab goes on with an unfinished game", async ({ page, newTab }) => {
  await page.reload();
  const other = await newTab();
  await other.expectCount("10 moves");
  expect(await other.board()).toBe(AFTER_TEN);
});

test("holding Undo stops at the start of the game", async ({ page, player }) => {
  await player.press("Make this the goal");
  await player.slide("U");
  for (let repeat = 0; repeat < 4; repeat++) await page.keyboard.down("u");
  await player.expectStatus("At the goal. Press Mix.");
});

test("a long line of moves that is left early is one Back away", async ({ page, player }) => {
  await player.slide("UUL");
  await page.getByRole("slider").fill("0");
  await player.expectBoard(HARDEST_BOARD);
  await player.slide("L");
  await expect(page.locator("#place")).toHaveText("1 of 1");
  await page.goBack();
  await expect(page.locator("#place")).toHaveText("0 of 13");
});

test("games saved in the first format still open", async ({ page, player }) => {
  const game = { id: "1", link: "#size=3x2&board=1,2,3,4,0,5&goal=snake", line: "\u19d8R", place: 2 };
  await page.addInitScript(
    (saved) => sessionStorage.setItem("slided-games-1", saved),
    JSON.stringify({ games: [game], current: "1" }),
  );
  await player.open();
  await player.expectBoard("1 3 0/4 2 5");
  await expect(page.locator("#place")).toHaveText("2 of 8");
  await page.getByRole("slider").press("End");
  await player.expectBoard("1 5 2/4 0 3");
});

test("with damaged storage the address still gives the position", async ({ page, player }) => {
  await expect(page).toHaveURL(({ hash }) => hash.endsWith(AFTER_TEN.replace(/\W/g, ",")));
  await page.addInitScript(() => {
    for (const area of [sessionStorage, localStorage])
      for (const key of Object.keys(area)) area.setItem(key, '{"games":[{}]}');
  });
  await page.reload();
  await player.expectBoard(AFTER_TEN);
});
