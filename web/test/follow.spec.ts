/** A person with a real puzzle and a phone enters the board, and follows the answer. */

import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, NEAR, NEAR_BOARD, SOLVED } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";
import { PHONE, SMALL_PHONE } from "./support/screens";

test.use({ ...PHONE, viewport: SMALL_PHONE, permissions: ["clipboard-read", "clipboard-write"] });

/** Taps cells of the dialog's board, which are counted from 0. */
async function tapCells({ page }: Player, ...cells: number[]): Promise<void> {
  for (const cell of cells) await page.locator(".cells button").nth(cell).tap();
}

function clipboard({ page }: Player): Promise<string> {
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a board is tapped into place from the first screen, corrected, and followed", async ({ page, player }) => {
  await player.open("#size=3x2");
  await expect(player.button("Enter a board")).toBeInViewport({ ratio: 1 });
  await player.press("Enter a board");
  await page.getByRole("dialog").getByLabel("Height").selectOption("3");
  await player.expectInView(".cells", "dialog .primary");
  await tapCells(player, 0, 1, 2, 6, 4, 5, 8);
  await expect(page.getByRole("dialog").getByRole("status")).toHaveText("Tap where tile 8 is");
  await expect(player.button("Use this board")).toBeDisabled();
  await tapCells(player, 7);
  await player.press("Use this board");
  await player.expectStatus("Was it entered correctly?");
  await player.expectInView("#board", ".status", ".actions");

  await player.press("Correct it");
  await tapCells(player, 7, 8, 7, 8);
  await player.press("Use this board");
  await player.expectBoard(NEAR_BOARD);
  await player.press("Solve");
  for (const [count, tile, way] of [
    [0, 4, "up"],
    [1, 7, "left"],
    [2, 8, "left"],
  ] as const) {
    await player.expectStatus(`Next: slide tile ${tile} ${way}`);
    await player.expectPlace(`${count} of 3`);
    expect((await player.tile(tile)).colour).toBe("255,158,66");
    await player.expectInView("#board", ".status", "#place");
    await player.button("Next move").tap();
  }
  await player.expectBoard(SOLVED);
});

test("the board is in view after it is typed, from either way into the dialog", async ({ page, player }) => {
  await player.open(NEAR);
  await player.enter(HARDEST_BOARD);
  await player.expectInView("#board", ".status", ".actions");
  await player.press("Enter a board");
  await player.press("Type it");
  await page.getByRole("textbox").fill(NEAR_BOARD);
  await player.press("Use this board");
  await player.expectBoard(NEAR_BOARD);
  await player.expectInView("#board", ".status", ".actions");
});

test("a stray tap leaves the solution only if it is confirmed, and Back returns", async ({ page, player }) => {
  await player.open(NEAR);
  await player.press("Solve");
  await player.expectPlace("0 of 3");
  await player.click(5);
  await expect(page.getByRole("alert")).toHaveText("That move leaves the solution.");
  await player.expectBoard(NEAR_BOARD);
  await player.click(4);
  await player.expectPlace("1 of 3");

  await player.click(1);
  await player.press("Move anyway");
  await player.expectPlace("3 of 3");
  await player.expectVerdict("");
  await page.goBack();
  await player.expectStatus("Next: slide tile 7 left");
});

test("a solution keeps its verdict through a reload, and in a new tab", async ({ page, player, newTab }) => {
  await player.open(HARDEST);
  await player.slide("Ds");
  await player.expectVerdict("30 moves after move 1, proven optimal");
  await player.press("Next move");
  await page.reload();
  for (const tab of [player, await newTab()]) {
    await tab.expectVerdict("30 moves after move 1, proven optimal");
    await tab.expectPlace("2 of 31");
  }
});

test("the solution is listed in each notation, and copied", async ({ page, player }) => {
  await player.open(NEAR);
  await player.press("Solve");
  await expect(page.getByRole("region", { name: "The solution" }).getByRole("button")).toHaveText(["4↑", "7←", "8←"]);
  await player.press("Copy the solution…");
  const lists = {
    "Where the tile goes": "ULL",
    "Where the tile goes, with counts": "UL2",
    "Where the blank goes": "DRR",
    "The tiles' numbers": "4 7 8",
    "A link to the puzzle with its moves": `${player.url}${NEAR}&solution=ULL`,
    "The tiles to click": "4 8",
  };
  for (const [form, text] of Object.entries(lists)) {
    await player.choose("Written as", form);
    await expect(page.getByRole("textbox")).toHaveValue(text);
  }
  await player.press("Copy");
  await expect.poll(() => clipboard(player)).toBe("4 8");
});

test("a link carries the puzzle with its solution, and claims no proof", async ({ player, newTab }) => {
  await player.open(NEAR);
  await player.slide("Ds");
  await player.expectPlace("1 of 5");
  await player.slide("..");
  await player.press("Copy link");
  const fragment = `${NEAR}&moves=D&solution=UULL`;
  await expect.poll(() => clipboard(player)).toBe(player.url + fragment);

  const other = await newTab(fragment);
  await other.expectStatus("Next: slide tile 1 up");
  await other.expectVerdict("4 moves after move 1, not proven optimal");
  await other.press("Search for a proof");
  await other.expectVerdict("4 moves after move 1, proven optimal");
});

test("with no clipboard, the link to a solution is shown", async ({ page, player }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await player.open(`${NEAR}&solution=UL2`);
  await player.press("Copy link");
  await expect(page.getByRole("textbox")).toHaveValue(`${player.url}${NEAR}&solution=ULL`);
});
