import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, NEAR, NEAR_BOARD, SOLVED } from "./support/boards";
import { test } from "./support/fixtures";

test("any size and layout can be chosen, and the board stays playable", async ({ page, player }) => {
  await player.open();
  await page.getByLabel("Width").fill("5");
  await player.type("Height", "3");
  await player.choose("Goal", "Spiral");
  await expect.poll(() => player.board()).toMatch(/^(\d+( \d+){4}\/?){3}$/);
  await player.press("Hint");
  await player.expectStatus(/to go$/);
  await player.press("Show the goal");
  await player.expectBoard("1 2 3 4 5/12 13 14 0 6/11 10 9 8 7");
});

test("a goal that the board cannot reach has two tiles swapped", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.choose("Goal", "Spiral");
  await expect(page.getByRole("alert")).toHaveText(/^Tiles \d and \d were swapped/);
  await player.press("Hint");
  await player.expectStatus(/to go$/);
  await player.press("Undo");
  await player.expectBoard(HARDEST_BOARD);
});

test("Mix never deals the solved board", async ({ player }) => {
  await player.open("#size=2x1");
  for (let mix = 0; mix < 8; mix++) {
    expect(await player.board()).toBe("0 1");
    await player.press("Mix");
  }
});

test("a mix at a distance is solved by that many hints", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.type("Mix distance", "5");
  await player.settle();
  for (const left of ["5 moves", "4 moves", "3 moves", "2 moves", "1 move"]) {
    await player.press("Hint");
    await player.expectStatus(new RegExp(`: ${left} to go$`));
    await player.click(Number(/\d/.exec(await page.locator("#status").innerText())));
  }
  await player.expectBoard(SOLVED);
  await player.expectStatus("Solved!");
});

test("clicks and arrows slide tiles, which are counted and can be undone", async ({ player }) => {
  await player.open("#board=1,2,3,4,5,6,7,8,0");
  await player.expectBoard(SOLVED);
  await player.click(1);
  await player.slide("U");
  await player.expectCount("0 moves");

  await player.click(7);
  await player.slide("D");
  await player.expectBoard("1 2 3/0 5 6/4 7 8");
  await player.expectCount("3 moves");

  await player.press("Undo");
  await player.expectBoard("1 2 3/4 5 6/0 7 8");
  await player.expectCount("2 moves");
});

test("dragging a tile towards the blank slides it, and no other drag makes a move", async ({ player }) => {
  await player.open(NEAR);
  const cell = (await player.tile(6)).x - (await player.tile(5)).x;
  await player.drag(2, 0, cell);
  await player.drag(5, cell, 0);
  await player.drag(5, -cell / 5, 0);
  await player.expectBoard(NEAR_BOARD);
  await player.drag(6, -cell, 0);
  await player.expectBoard("1 2 3/5 6 0/4 7 8");
  await player.expectPlace("2 of 2");
});

test("a click that ends the typing of a width sets the size, and makes no move", async ({ page, player }) => {
  await player.open(NEAR);
  await page.getByLabel("Width").fill("5");
  await player.click(5);
  await expect(page).toHaveURL(/size=5x3/);
  await player.expectPlace("0 of 0");
  await player.press("Undo");
  await player.expectBoard(NEAR_BOARD);
});

test("typing in a list chooses from it, and fires no shortcut", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.select("Goal").focus();
  await page.keyboard.type("sna");
  await expect(page).toHaveURL(/goal=snake/);
  await expect(page.locator("#verdict")).toHaveText("Press Solve to watch the search.");
  await expect(player.select("Goal")).toBeFocused();
});

test("arrows leave the game alone while the goal is shown", async ({ player }) => {
  await player.open(HARDEST);
  await player.slide("vD");
  await player.expectBoard(SOLVED);
  await player.slide("v");
  await player.expectBoard(HARDEST_BOARD);
});

test("after a field is used, the arrow keys play", async ({ page, player }) => {
  const width = page.getByLabel("Width");
  const time = player.select("Search for");
  await player.open(HARDEST);
  await time.focus();
  await time.selectOption("15 s");
  await expect(page.locator("#board")).toBeFocused();
  await player.slide("D");
  await width.fill("3");
  await player.slide("D");
  await player.expectCount("2 moves");
  await expect(time).toHaveValue("15");
  await expect(width).toHaveValue("3");
});

test("a game can be played from the keyboard alone", async ({ page, player }) => {
  const { keyboard } = page;
  await player.open(HARDEST);
  const distance = page.getByLabel("Mix distance");
  while (!(await distance.evaluate((field) => field === document.activeElement))) await keyboard.press("Tab");
  await player.slide("UU");
  await keyboard.press("Enter");
  await player.settle();
  await keyboard.press("h");
  await player.expectStatus(/: 2 moves to go/);

  await keyboard.press("e");
  await keyboard.type("1 2 3/4 0 6/7 5 8");
  await keyboard.press("Control+Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
  await player.slide("LuU");
  await player.expectBoard("1 2 3/4 5 6/7 0 8");

  await keyboard.press("s");
  await expect(page.locator("#verdict")).toHaveText("1 move after move 1, proven optimal.");
  await keyboard.press(".");
  await player.expectBoard(SOLVED);
});
