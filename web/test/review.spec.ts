import { expect } from "@playwright/test";
import { NEAR, SOLVED } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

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
  await player.expectStatus("Move 5 is a mistake");
  await player.expectVerdict("Sliding tile 5 down costs 2 moves");
  expect(await player.colouredAs(5)).toEqual([5]);
  await player.expectBoard("1 2 3/4 5 6/7 0 8");

  await optimal.getByRole("button").last().click();
  await player.press("Next move");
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
  "the better move": (player) => player.slide("Ly"),
  "a click": async (player) => {
    await player.click(8);
    await player.expectStatus("Move 5 is a mistake");
    await player.press("Try it");
  },
  "pasted moves": (player) => player.enter("L", "Moves to play"),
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
      await expect(page.locator("#place")).toHaveText(/ of 5$/);

      await page.goBack();
      await expect(page.locator("#place")).toHaveText(`4 of ${moves.length}`);
      await player.expectStatus("Move 5 is a mistake");
    });
  }
}

test("a game that has reached its goal stays whole without a review, and after a reload", async ({ page, player }) => {
  await player.open(NEAR);
  await player.slide("ULLD");
  await page.reload();
  await player.settle();
  await player.slide("uuD");
  await expect(page.locator("#place")).toHaveText("3 of 3");
  await page.goBack();
  await expect(page.locator("#place")).toHaveText("2 of 4");
});

test("a review changes neither the game nor the history, whichever list is played", async ({ page, player }) => {
  await player.open(NEAR);
  await player.slide("DUULDUL");
  await expect(page).toHaveURL(/7,8,0$/);
  const traces = () => page.evaluate(() => [history.length, location.hash]);
  const before = await traces();
  await player.press("Review");
  await player.press("Next mistake");
  await player.press("Hint");
  await player.expectStatus("Slide tile 4 up: 3 moves to go");
  await page.getByRole("region", { name: "Optimal" }).getByRole("button").first().click();
  await player.slide("ULL");
  await player.expectPlace("3 of 3");
  await player.press("Review my moves");
  await player.expectPlace("7 of 7");
  await expect(page.getByRole("region", { name: "Yours" }).getByRole("button")).toHaveCount(7);

  await player.press("Next mistake");
  await player.press("End review");
  await player.expectPlace("7 of 7");
  expect(await traces()).toEqual(before);
  await page.reload();
  expect(await player.leaveForPreviousGame()).toBe(false);
});

test("the solver's moves are never reviewed as the player's", async ({ page, player }) => {
  await player.open(NEAR);
  await player.press("Solve");
  await player.expectVerdict(/^3 moves/);
  await player.slide("...");
  await expect(player.button("Review")).toBeDisabled();

  await player.press("Again");
  for (const [keys, verdict] of Object.entries({ Ds: /^4 moves/, ".s": /^3 moves/ })) {
    await player.slide(keys);
    await player.expectVerdict(verdict);
  }
  await player.slide("...");
  await player.press("Review");
  await expect(page.getByRole("region", { name: "Yours" }).getByRole("button")).toHaveText(["1↓"]);
});

test("a move that is wasted without leading away is a mistake", async ({ page, player }) => {
  await player.open("#size=4x4&board=1,0,4,3,14,9,11,12,5,15,2,13,6,7,8,10&grouping=first-row");
  await player.slide("ULURDLDRUULLDRDLU");
  await player.expectStatus("Solved, 1 over par!");
  await player.press("Review");
  await expect(page.locator("#judgement")).toHaveText("You made 1 mistake. 1 move can be saved.");
  await player.press("Next mistake");
  await player.expectStatus("Move 4 is a mistake");
  await player.expectVerdict("Sliding tile 15 right costs 1 move");
});
