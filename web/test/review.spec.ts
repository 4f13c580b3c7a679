import { expect } from "@playwright/test";
import { SOLVED } from "./support/boards";
import { test } from "./support/fixtures";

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
  await expect(page.locator("#judgement")).toHaveText("You made 0 mistakes. The goal is 2 moves away.");
  await player.enter("L2", "Moves to play");
  await expect(page.locator("#review")).toBeHidden();
  await player.press("Review");
  await expect(page.locator("#judgement")).toHaveText("Your solution is optimal.");
});
