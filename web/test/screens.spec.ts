import { expect, type Page } from "@playwright/test";
import { HARDEST, SOLVED, solved } from "./support/boards";
import { test } from "./support/fixtures";

type Point = readonly [x: number, y: number];

/** Touches the screen with one finger for each path, and drags them all from start to end. */
async function drag(page: Page, ...paths: (readonly [Point, Point])[]): Promise<void> {
  const screen = await page.context().newCDPSession(page);
  const STEPS = 8;
  for (let step = 0; step <= STEPS; step++) {
    const along = (from: number, to: number) => from + ((to - from) * step) / STEPS;
    const touchPoints = paths.map(([[x0, y0], [x1, y1]], id) => ({ id, x: along(x0, x1), y: along(y0, y1) }));
    await screen.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

test("a large board opens legible, follows the blank, and shows its goal", async ({ player }) => {
  await player.open(solved(100));
  expect((await player.tile(9999)).font).toBeGreaterThanOrEqual(12);
  await player.slide("R".repeat(20) + "D".repeat(15));
  await player.click(8479);
  await player.expectCount("36 moves");

  const before = await player.tile(8480);
  await player.press("Show the goal");
  expect((await player.tile(8480)).y).toBeLessThan(before.y);
  await player.press("Whole board");
  expect(await player.tiles()).toEqual([]);
});

test("the wheel zooms and a drag pans, and neither makes a move", async ({ page, player }) => {
  await player.open(solved(30));
  const before = await player.tile(897);
  await page.mouse.move(before.x, before.y);
  await page.mouse.wheel(0, -200);
  await expect.poll(async () => (await player.tile(897)).font).toBeGreaterThan(before.font);

  const { x, y } = await player.tile(897);
  await page.mouse.move(x - 100, y);
  await page.mouse.down();
  await page.mouse.move(x - 40, y, { steps: 4 });
  await page.mouse.up();
  expect((await player.tile(897)).x).toBeCloseTo(x + 60, -1);
  await player.expectCount("0 moves");
});

test("in forced colours the hinted tile stands out", async ({ page, player }) => {
  await page.emulateMedia({ forcedColors: "active" });
  await player.open("#size=3x3&board=1,2,3,4,5,6,7,0,8");
  await player.press("Hint");
  await player.expectStatus(/tile 8/);
  const { colour } = await player.tile(8);
  expect((await player.tiles()).filter((tile) => tile.colour === colour)).toHaveLength(1);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  test("a tap slides a tile, and a scroll or a pinch does not", async ({ page, player }) => {
    await player.open("#size=3x3&board=1,2,3,4,5,6,7,0,8");
    const { x, y } = await player.tile(8);
    await page.touchscreen.tap(x, y);
    await player.expectBoard(SOLVED);

    const [six, seven] = [await player.tile(6), await player.tile(7)];
    await drag(page, [
      [seven.x, seven.y],
      [seven.x, seven.y - 150],
    ]);
    await expect.poll(() => page.locator("main").evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
    await drag(
      page,
      [
        [six.x, 100],
        [six.x + 30, 60],
      ],
      [
        [seven.x, 150],
        [seven.x - 30, 200],
      ],
    );
    await player.expectCount("1 move");
  });

  test("on a large board a finger pans and two zoom", async ({ page, player }) => {
    await player.open(solved(40));
    const before = await player.tile(1595);
    await drag(page, [
      [before.x, before.y],
      [before.x + 80, before.y],
    ]);
    expect((await player.tile(1595)).x).toBeGreaterThan(before.x + 40);

    await drag(
      page,
      [
        [80, 300],
        [140, 300],
      ],
      [
        [280, 300],
        [220, 300],
      ],
    );
    expect((await player.tiles()).filter(({ font }) => font >= before.font)).toEqual([]);
    await player.expectCount("0 moves");
  });

  test("the board and all that plays it are in view together, and an error covers none of it", async ({
    page,
    remote,
  }) => {
    const { player, proxy } = remote;
    for (const fragment of [HARDEST, solved(100).replace("9999,0", "0,9999")]) {
      proxy.set("cut");
      await player.open(fragment);
      await expect(page.getByRole("alert")).toBeVisible();
      for (const [width, height] of [
        [320, 568],
        [390, 844],
        [568, 320],
        [844, 390],
        [1024, 600],
      ] as const) {
        await page.setViewportSize({ width, height });
        for (const part of await page.locator("#board, .actions, .player, .tools").all()) {
          await expect(part, `at ${width}x${height}`).toBeInViewport({ ratio: 0.99 });
        }
        expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
      }
    }
  });
});
