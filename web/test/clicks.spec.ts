import { expect } from "@playwright/test";
import { NEAR, NEAR_BOARD, SOLVED } from "./support/boards";
import { test } from "./support/fixtures";

const CLICKS = `${NEAR}&metric=multi-tile`;

test("a click counts as one move, in the count, par, hints and Undo", async ({ page, player }) => {
  await player.open(NEAR);
  await player.click(6);
  await player.expectCount("2 moves");
  await player.choose("One move is", "Each click");
  await player.expectCount("1 move");
  await expect(page.locator("#par")).toHaveText("Par 2");
  await expect(page).toHaveURL(/&metric=multi-tile$/);
  await page.reload();
  await player.press("Undo");
  await player.expectBoard(NEAR_BOARD);

  await player.click(4);
  await player.press("Hint");
  await player.expectStatus("Slide tile 8 left (2 tiles): 1 move to go");
  await player.click(8);
  await player.expectStatus("Solved in par!");
});

test("a solution is counted and stepped by the click, and its proof stays with its metric", async ({ player }) => {
  await player.open(CLICKS);
  await player.press("Solve");
  await player.expectVerdict("2 moves from the start, proven optimal");
  await player.press("Next move");
  await player.expectStatus("Next: slide tile 8 left (2 tiles)");
  await player.press("Next move");
  await player.expectBoard(SOLVED);
  await player.expectPlace("2 of 2");
  await player.choose("One move is", "Each tile that slides");
  await player.expectVerdict("3 moves from the start, not proven optimal");
});

test("a review judges whole clicks", async ({ page, player }) => {
  await player.open(`${CLICKS}&moves=LLRRULRLL`);
  await player.expectStatus("Solved, 4 over par!");
  await player.press("Review");
  await expect(page.locator("#judgement")).toHaveText("You made 3 mistakes. 4 moves can be saved.");
  await expect(page.locator(".mistake")).toHaveText(["6←", "7←", "7→"]);
  await player.press("Next mistake");
  await player.expectVerdict("Sliding tile 6 left (2 tiles) costs 2 moves");
});

test("a mix keeps the metric, and its distance is in clicks", async ({ page, player }) => {
  await player.open(CLICKS);
  await player.type("Mix distance", "9");
  await expect(page.locator("#par")).toHaveText("Par 9");
});
