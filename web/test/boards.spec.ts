import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { HARDEST, SOLVED, test } from "./fixtures";

test("an unsolvable board is explained, marked and repaired", async ({ page, player }) => {
  await player.open();
  await player.enter("1 2 3\n4 5 6\n8 7 0");
  await expect(page.locator("#explanation")).toContainText("the board is unsolvable");
  await expect(page.locator("#board [data-mark=repair]")).toHaveText(["7", "8"]);
  await expect(player.button("Solve")).toBeDisabled();

  await player.press("Swap 7 and 8");
  await player.expectBoard(SOLVED);
  await expect(page.locator("#obstacle")).toBeHidden();
});

test("a row keeps its shape through the editor, and may have no repair", async ({ page, player }) => {
  await player.open("#size=4x1&board=1,2,3,0");
  await player.enter("2 3 1 0");
  await player.expectBoard("2 3 1 0");
  await expect(page.locator("#explanation")).toContainText("No single swap");
  await expect(page.locator("#repair")).toBeHidden();
});

test("a board can be pasted on the page", async ({ page, player }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await player.open();
  await page.evaluate(() => navigator.clipboard.writeText("1 2 3\n4 0 5"));
  await page.keyboard.press("ControlOrMeta+v");
  await player.expectBoard("1 2 3/4 0 5");
});

test("the address carries the position and its goal to another visit", async ({ page, player }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await player.open(HARDEST);
  await player.press("Make this the goal");
  await player.tile(5).click();
  const fragment = "#size=3x3&board=8,6,7,2,0,4,3,5,1&goal=8,6,7,2,5,4,3,0,1";
  await expect(page).toHaveURL(({ hash }) => hash === fragment);
  await player.press("Copy link");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(page.url());

  await page.goto("about:blank");
  await player.open(fragment);
  await player.expectBoard("8 6 7/2 0 4/3 5 1");
  await player.press("Hint");
  await expect(page.locator("#status")).toHaveText("Slide tile 5 up: 1 move to go");
});

test("a new address is followed without a reload", async ({ player }) => {
  await player.open(HARDEST);
  await player.open("#board=1,2/0,3");
  await player.expectBoard("1 2/0 3");
});

test("the picture is saved as SVG", async ({ page, player }) => {
  await player.open(HARDEST);
  const [download] = await Promise.all([page.waitForEvent("download"), player.press("Save SVG")]);
  expect(download.suggestedFilename()).toBe("slided-3x3.svg");
  expect(await readFile(await download.path(), "utf8")).toMatch(/<svg.*>8<.*<\/svg>/s);
});

test("the daemon's refusals are sentences, and markup in them stays text", async ({ page, player }) => {
  await player.open("#board=1,1,2,0");
  await expect(page.getByRole("alert")).toHaveText(/^That board cannot be used: .*\.$/);

  await player.open(HARDEST);
  await player.expectBoard("8 6 7/2 5 4/3 0 1");
  await page.getByLabel("Mix distance").fill("32");
  await player.press("Mix");
  await expect(page.getByRole("alert")).toHaveText(/^That distance cannot be used: .*31 moves.*\.$/);

  await player.enter("1 2 3/4 <b> 5/6 7 8");
  await expect(page.locator("#editor-complaint")).toContainText("<b>");
  await expect(page.locator("#editor-complaint *")).toHaveCount(0);
});
