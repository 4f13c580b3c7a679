import { expect } from "@playwright/test";
import { HARDEST, SOLVED, test } from "./fixtures";

test("any size and layout can be chosen and mixed", async ({ page, player }) => {
  await player.open();
  await page.getByLabel("Width").fill("5");
  await page.getByLabel("Height").fill("3");
  await page.getByLabel("Height").blur();
  await player.expectBoard("1 2 3 4 5/6 7 8 9 10/11 12 13 14 0");
  await page.getByRole("combobox", { name: "Goal" }).selectOption("Spiral");
  await player.expectBoard("1 2 3 4 5/12 13 14 0 6/11 10 9 8 7");

  await player.press("Mix");
  expect(await player.board()).toMatch(/^(\d+( \d+){4}\/?){3}$/);
  await expect(player.button("Solve")).toBeEnabled();
});

test("a mix at a distance is solved by that many hints", async ({ page, player }) => {
  await player.open(HARDEST);
  await page.getByLabel("Mix distance").fill("5");
  await player.press("Mix");
  for (const left of ["5 moves", "4 moves", "3 moves", "2 moves", "1 move"]) {
    await player.press("Hint");
    await expect(page.locator("#status")).toContainText(`: ${left} to go`);
    await page.locator("#board [data-mark]").click();
  }
  await player.expectBoard(SOLVED);
  await expect(page.locator("#status")).toHaveText("Solved!");
});

test("clicks and arrows slide tiles, which are counted and can be undone", async ({ page, player }) => {
  await player.open("#board=1,2,3,4,5,6,7,8,0");
  await player.tile(1).click();
  await page.keyboard.press("ArrowUp");
  await expect(page.locator("#count")).toHaveText("0 moves");

  await player.tile(7).click();
  await page.keyboard.press("ArrowDown");
  await player.expectBoard("1 2 3/0 5 6/4 7 8");
  await expect(page.locator("#count")).toHaveText("3 moves");

  await player.press("Undo");
  await player.expectBoard("1 2 3/4 5 6/0 7 8");
  await expect(page.locator("#count")).toHaveText("2 moves");
});

test("a game can be played from the keyboard alone", async ({ page, player }) => {
  const { keyboard } = page;
  await player.open(HARDEST);
  const distance = page.getByLabel("Mix distance");
  while (!(await distance.evaluate((field) => field === document.activeElement))) await keyboard.press("Tab");
  await keyboard.type("8\n");
  await player.settle();
  await keyboard.press("h");
  await expect(page.locator("#status")).toContainText("8 moves to go");

  await keyboard.press("e");
  await keyboard.type("1 2 3/4 0 6/7 5 8");
  await keyboard.press("Control+Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  for (const key of ["ArrowLeft", "u", "ArrowUp"]) await keyboard.press(key);
  await player.expectBoard("1 2 3/4 5 6/7 0 8");

  await keyboard.press("s");
  await expect(page.locator("#verdict")).toHaveText("1 move, proven optimal.");
  await keyboard.press(".");
  await player.expectBoard(SOLVED);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("a tap slides a tile, and nothing is wider than the screen", async ({ page, player }) => {
    await player.open("#board=1,2,3,4,5,6,7,0,8");
    await player.tile(8).tap();
    await player.expectBoard(SOLVED);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
