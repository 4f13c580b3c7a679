import { expect } from "@playwright/test";
import { SOLVED } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

/** Its one optimal solution is ULL. */
const NEAR = "#size=3x3&board=1,2,3,0,5,6,4,7,8";

test("a review marks the mistakes, beside a shorter solution", async ({ page, player }) => {
  const [yours, optimal] = [page.getByRole("region", { name: "Yours" }), page.getByRole("region", { name: "Optimal" })];
  await player.open(NEAR);
  await player.slide("DUULDUL");
  await player.press("Review");
  await expect(page.locator("#judgement")).toHaveText("You made 2 mistakes. 4 moves can be saved.");
  await expect(yours.locator(".mistake")).toHaveText(["1↓", "5↓"]);
  await expect(optimal.getByRole("button")).toHaveText(["4↑", "7←", "8←"]);

  await player.press("Next mistake");
  await player.press("Next mistake");
  await player.expectStatus("Move 5, tile 5 down, is a mistake");
  await player.expectBoard("1 2 3/4 5 6/7 0 8");

  await optimal.getByRole("button").last().click();
  await player.press("Step forward");
  await player.expectBoard(SOLVED);
  await player.expectCount("3 moves");
  await yours.getByRole("button").last().click();
  await player.expectCount("6 moves");
});

test("pasted moves can be reviewed, finished or not", async ({ page, player }) => {
  await player.open(NEAR);
  await player.enter("U", "Moves to play");
  await player.press("Review my moves");
  await expect(page.locator("#judgement")).toHaveText("You made 0 mistakes. The goal is 2 moves away after move 1.");
  await player.enter("L2", "Moves to play");
  await expect(page.locator("#review")).toBeHidden();
  await player.press("Review");
  await expect(page.locator("#judgement")).toHaveText("Your solution is optimal.");
});

/** Each leaves the game's line just before its fifth move, which is a mistake. */
const DEPARTURES: Record<string, (player: Player) => Promise<void>> = {
  "the better move": (player) => player.slide("L"),
  "a click": (player) => player.click(8),
  "pasted moves": (player) => player.enter("L", "Moves to play"),
  Solve: async (player) => {
    // The daemon shortens the rest of the line.
    await player.press("Solve");
    await player.expectStatus(/^Solution: 1 move after move 4/);
  },
};

for (const [name, depart] of Object.entries(DEPARTURES)) {
  for (const [state, moves] of Object.entries({ finished: "DUULDUL", unfinished: "DUULDU" })) {
    test(`the ${state} game under review stays whole after ${name}`, async ({ page, player }) => {
      await player.open(NEAR);
      await player.slide(moves);
      await player.press("Review my moves");
      await player.press("Next mistake");
      await player.press("Next mistake");
      await depart(player);
      await expect(page.locator("#place")).toHaveText(/ \/ 5$/);

      await page.goBack();
      await expect(page.locator("#place")).toHaveText(`4 / ${moves.length}`);
      await player.expectStatus("Move 5, tile 5 down, is a mistake");
    });
  }
}

test("a game that has reached its goal stays whole without a review, and after a reload", async ({ page, player }) => {
  await player.open(NEAR);
  await player.slide("ULLD");
  await page.reload();
  await player.settle();
  await player.slide("uuD");
  await expect(page.locator("#place")).toHaveText("3 / 3");
  await page.goBack();
  await expect(page.locator("#place")).toHaveText("2 / 4");
});

test("a review does not take back the moves that were made after it", async ({ page, player }) => {
  await player.open(NEAR);
  await player.slide("DU");
  await player.press("Review my moves");
  await page.getByRole("region", { name: "Optimal" }).getByRole("button").first().click();
  await page.goBack();
  await player.slide("U");
  await page.goForward();
  await expect(page.locator("#place")).toHaveText("0 / 3");
  await expect(page.locator("#review")).toBeHidden();
});
