import { expect, type Page } from "@playwright/test";
import { turned } from "../support/boards";
import { test } from "../support/fixtures";
import { Player } from "../support/player";

const KEPT = "The best solution found is kept.";

async function lengthOfLine(page: Page): Promise<number> {
  return Number(await page.getByRole("slider").getAttribute("max"));
}

// Progress brings the first one's solutions, and the second's are too long for that.
for (const side of [6, 20]) {
  test(`a proof on ${side}x${side} that runs out of time says so, and keeps what it found`, async ({ page, serve }) => {
    const player = new Player(page, (await serve("--max-time", "1s", "--cache-mb", "0")).url);
    await player.open(turned(side));
    await player.choose("Search for", "a proof");
    const first = page.waitForResponse("**/Solve").then((response) => response.body());
    await player.press("Solve");
    await expect(page.getByRole("alert")).toHaveText(`No proof was found in the 1 s that a search may take. ${KEPT}`);
    const firstMoves = /[UDLR]{100,}/.exec(String(await first))?.[0] ?? "";
    expect(await lengthOfLine(page)).toBeLessThan(firstMoves.length - 2);
    await page.getByRole("slider").press("End");
    await player.expectStatus("Solved!");
  });
}

test("a search that the daemon's limit cuts short says so, and one within it does not", async ({ page, serve }) => {
  const player = new Player(page, (await serve("--max-time", "1s")).url);
  await player.open(turned(6));
  await player.press("Solve");
  await expect(page.getByRole("alert")).toHaveText(`A search may take only 1 s here. ${KEPT}`);
  await player.choose("Search for", "1 s");
  await player.press("Solve");
  await player.expectVerdict(/not proven optimal$/);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a search that a stopping daemon cuts short says so, and keeps what it found", async ({ page, serve }) => {
  const daemon = await serve("--drain-time", "1s");
  const player = new Player(page, daemon.url);
  await player.open(turned(6));
  await player.choose("Search for", "60 s");
  await player.press("Solve");
  await expect(page.locator(".plot")).toBeVisible();
  await daemon.stop();
  await expect(page.getByRole("alert")).toHaveText(/^The daemon does not answer\./);
  await player.expectVerdict(/not proven optimal$/);
});

test("a mix that runs out of time blames its distance", async ({ page, serve }) => {
  const player = new Player(page, (await serve("--max-time", "200ms")).url);
  await player.open(turned(6));
  await player.type("Mix distance", "200");
  await expect(page.getByRole("alert")).toHaveText("That distance cannot be used: no such board was found in time.");
});
