import { expect } from "@playwright/test";
import { HARDEST, SOLVED, test } from "./fixtures";

/** A board turned half a turn from its goal, far beyond any proof. */
function turned(side: number): string {
  return `#board=${Array.from({ length: side * side }, (_, index) => side * side - 1 - index).join()}`;
}

test.describe("with motion", () => {
  test.use({ contextOptions: { reducedMotion: "no-preference" } });

  test("a solution plays by itself to the end", async ({ page, player }) => {
    await player.open(HARDEST);
    await page.getByLabel("Mix distance").fill("4");
    await player.press("Mix");
    await player.press("Solve");
    await expect(page.locator("#status")).toHaveText("Solved!");
    await expect(page.locator("#verdict")).toHaveText("4 moves, proven optimal.");
    await player.expectBoard(SOLVED);
  });
});

test("a solution can be stepped, scrubbed, paused and sped up", async ({ page, player }) => {
  const place = page.locator("#place");
  await page.clock.install({ time: 0 });
  await player.open(HARDEST);
  await page.getByLabel("Search for").selectOption("60 s");
  await player.press("Solve");
  await expect(page.locator("#verdict")).toHaveText("31 moves, proven optimal.");
  await page.clock.pauseAt(3_600_000);

  for (const name of ["Step forward", "Step forward", "Step back"]) await player.press(name);
  await expect(place).toHaveText("1 / 31");
  await page.getByRole("slider").fill("31");
  await player.expectBoard(SOLVED);
  await page.getByRole("slider").fill("0");
  await player.expectBoard("8 6 7/2 5 4/3 0 1");

  await page.getByLabel("Speed").selectOption("2/s");
  await player.press("Play");
  await page.clock.runFor(1250);
  await player.press("Pause");
  await page.clock.runFor(1250);
  await expect(place).toHaveText("2 / 31");

  await page.getByLabel("Speed").selectOption("100/s");
  await player.press("Play");
  await page.clock.runFor(1000);
  await player.expectBoard(SOLVED);
});

test("a move off the solution puts it away", async ({ page, player }) => {
  await player.open("#board=1,2,3,4,5,6,7,0,8");
  await player.press("Solve");
  await expect(player.button("Play")).toBeEnabled();
  await player.tile(7).click();
  await expect(player.button("Play")).toBeDisabled();
  await expect(page.locator("#upper")).toHaveText("–");
});

test("a search plots both bounds until it is cancelled", async ({ page, player }) => {
  await player.open(turned(9));
  await page.getByLabel("Search for").selectOption("60 s");
  await player.press("Solve");
  await expect(page.locator("#plot-lower")).toHaveAttribute("points", /,/);
  await expect(page.locator("#plot-upper")).toHaveAttribute("points", /,/);

  const dropped = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/Solve"));
  await player.press("Cancel");
  await dropped;
  await expect(page.locator("#verdict")).toHaveText("Cancelled.");
  await expect(player.button("Solve")).toBeEnabled();
  await expect(page.locator("#toast")).toBeHidden();
});

test("a 20x20 solution reaches the goal and is not called optimal", async ({ page, player }) => {
  await player.open();
  await page.getByLabel("Width").fill("20");
  await page.getByLabel("Height").fill("20");
  await player.press("Mix");
  await page.getByLabel("Search for").selectOption("1 s");
  await player.press("Solve");
  await expect(page.locator("#verdict")).toHaveText(/^[\d,]+ moves, not proven optimal\.$/);
  await page.getByRole("slider").press("End");
  const tiles = (await player.board()).split(/[ /]/).map(Number);
  expect(tiles).toEqual(Array.from({ length: 400 }, (_, index) => (index + 1) % 400));
});
