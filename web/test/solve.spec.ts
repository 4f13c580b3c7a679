import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, SOLVED, turned } from "./support/boards";
import { test } from "./support/fixtures";

test.describe("with motion", () => {
  test.use({ contextOptions: { reducedMotion: "no-preference" } });

  test("a quick solution has no plot, and waits for Play", async ({ page, player }) => {
    await player.open("#size=3x3&board=1,2,3,0,5,6,4,7,8");
    await player.press("Solve");
    await player.expectStatus("Next: slide tile 4 up");
    await expect(player.button("Pause")).toBeHidden();
    await player.press("Play");
    await player.expectStatus("Solved!");
    await expect(page.locator("#verdict")).toHaveText("3 moves from the start, proven optimal.");
    await expect(page.locator(".plot")).toBeHidden();
    await player.expectBoard(SOLVED);
  });
});

test("a solution can be stepped, scrubbed, paused and sped up", async ({ page, player }) => {
  const place = page.locator("#place");
  await page.clock.install({ time: 0 });
  await player.open(HARDEST);
  await player.choose("Search for", "60 s");
  await player.press("Solve");
  await expect(page.locator("#verdict")).toHaveText("31 moves from the start, proven optimal.");

  for (const name of ["Next move", "Next move", "Previous move"]) await player.press(name);
  await expect(place).toHaveText("1 of 31");
  await page.getByRole("slider").fill("31");
  await player.expectBoard(SOLVED);
  await page.getByRole("slider").fill("0");
  await player.expectBoard(HARDEST_BOARD);

  await page.clock.pauseAt(3_600_000);
  await player.choose("Speed", "2/s");
  await player.press("Play");
  await page.clock.runFor(1250);
  await player.press("Pause");
  await page.clock.runFor(1250);
  await expect(place).toHaveText("2 of 31");

  await player.choose("Speed", "100/s");
  await player.press("Play");
  await page.clock.runFor(1000);
  await player.expectStatus("Solved!");
});

// Progress brings the first one's solutions, and the second's are too long for that.
for (const side of [6, 20]) {
  test(`a stopped search on ${side}x${side} keeps the best solution that it showed`, async ({ page, player }) => {
    await player.open(turned(side));
    await player.choose("Search for", "60 s");
    await player.press("Solve");
    await expect(page.locator(".plot .lower")).toHaveAttribute("points", /,/);
    const shown = Number((await page.locator("#upper").innerText()).replace(",", ""));
    await player.press("Stop");

    await expect(page.locator("#verdict")).toHaveText(/^[\d,]+ moves from the start, not proven optimal\.$/);
    await expect(page.getByRole("alert")).toBeHidden();
    expect(Number(await page.getByRole("slider").getAttribute("max"))).toBeLessThanOrEqual(shown);
    await page.getByRole("slider").press("End");
    await player.expectStatus("Solved!");
  });
}

test("a solution of 100x100 survives a reload", async ({ page, player }) => {
  test.slow();
  await player.open("#size=100x100");
  await player.choose("Search for", "1 s");
  await player.press("Solve");
  await expect(page.locator("#verdict")).toHaveText(/^[\d,]{9} moves from the start, not proven optimal\.$/);
  await expect(page.getByRole("alert")).toBeHidden();
  await page.reload();
  await page.getByRole("slider").press("End");
  await player.expectStatus("Solved!");
});

test("a long proof shows its forecast", async ({ page, player }) => {
  test.slow();
  await player.open(turned(5));
  await player.choose("Search for", "1 s");
  await player.press("Solve");
  await player.press("Search for a proof");
  await expect(page.locator("#forecast")).toHaveText(/^A proof needs (about|at least) [\d,]+ \w+ more\.$/, {
    timeout: 60_000,
  });
  await player.press("Stop");
  await expect(page.locator("#forecast")).toHaveText(/^A proof would need /);
});

test("a verdict names the position that it counts from, wherever the board is", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.press("Solve");
  await player.expectVerdict("31 moves from the start, proven optimal");
  await page.getByRole("slider").fill("11");
  await player.expectVerdict("31 moves from the start, proven optimal");
  await player.press("Solve");
  for (const place of ["11", "0", "20"]) {
    await page.getByRole("slider").fill(place);
    await player.expectVerdict("20 moves after move 11, proven optimal");
    await expect(page.locator("#verdict")).toHaveText("20 moves after move 11, proven optimal.");
  }
});

test("a search that a step ends leaves no verdict on moves that the game does not have", async ({ page, player }) => {
  await player.open(turned(6));
  await player.slide("LU");
  await player.choose("Search for", "60 s");
  await player.press("Solve");
  await expect(page.locator("#upper")).toBeVisible();
  await player.press("Previous move");
  await expect(page.locator("#verdict")).toHaveText("Press Solve to watch the search.");
  await player.expectStatus("");
});
