import { expect } from "@playwright/test";
import { HARDEST, NEAR, SOLVED, solved } from "./support/boards";
import { test } from "./support/fixtures";
import { ABOVE_KEYBOARD, drag, PHONE, PHONE_ON_ITS_SIDE, SMALL_PHONE } from "./support/screens";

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

  const { x } = await player.tile(897);
  await player.drag(897, 60, 0);
  expect((await player.tile(897)).x).toBeCloseTo(x + 60, -1);
  await player.expectCount("0 moves");
});

test("on a zoomed board the tile beside the blank can be dragged into it", async ({ player }) => {
  await player.open(solved(30));
  const before = await player.tile(897);
  await player.drag(899, 40, 0);
  await player.expectCount("1 move");
  expect((await player.tile(897)).x).toBeCloseTo(before.x);
});

test("Shift and an arrow pans, wherever the focus is", async ({ page, player }) => {
  await player.open(solved(30));
  const before = await player.tile(890);
  await player.button("Hint").focus();
  await page.keyboard.press("Shift+ArrowLeft");
  await expect.poll(async () => (await player.tile(890)).x).toBeGreaterThan(before.x + 60);
  await player.expectCount("0 moves");
});

test("in forced colours the hinted tile stands out", async ({ page, player }) => {
  await page.emulateMedia({ forcedColors: "active" });
  await player.open("#size=3x3&board=1,2,3,4,5,6,7,0,8");
  await player.press("Hint");
  await player.expectStatus(/tile 8/);
  expect(await player.colouredAs(8)).toEqual([8]);
});

test.describe("on a phone", () => {
  test.use(PHONE);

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

  test("a finger drags a tile into the blank, and the page stays still", async ({ page, player }) => {
    await player.open(NEAR);
    const { x, y } = await player.tile(4);
    await drag(page, [
      [x, y],
      [x + 5, y - 100],
    ]);
    await player.expectBoard("1 2 3/4 5 6/0 7 8");
    expect(await page.locator("main").evaluate(({ scrollTop }) => scrollTop)).toBe(0);
  });

  test("a tap that rolls a little is one move", async ({ page, player }) => {
    await player.open(NEAR);
    const { x, y } = await player.tile(5);
    await drag(page, [
      [x, y],
      [x - 9, y],
    ]);
    await player.expectBoard("1 2 3/5 0 6/4 7 8");
    await player.expectPlace("1 of 1");
  });

  test("a tap that ends the typing of a width sets the size, and makes no move", async ({ page, player }) => {
    await player.open(NEAR);
    await page.getByLabel("Width").fill("5");
    const { x, y } = await player.tile(5);
    await page.touchscreen.tap(x, y);
    await expect.poll(() => player.board()).toMatch(/^(\d+( \d+){4}\/?){3}$/);
    await player.expectPlace("0 of 0");
  });

  test("a review keeps the board, the marked tile and its sentence in view", async ({ page, player }) => {
    await page.setViewportSize(SMALL_PHONE);
    await player.open(`${NEAR}&moves=DUULDU`);
    await player.press("Review my moves");
    await player.expectStatus("You made 2 mistakes.");
    await player.expectInView("#board", ".status", ".actions");
    await player.press("Next mistake");
    await player.expectStatus("Move 1 is a mistake");
    await player.expectInView("#board", ".status", ".actions");
    await page.getByRole("region", { name: "Yours" }).getByRole("button").nth(4).click();
    await player.expectStatus("Move 5 is a mistake");
    await player.expectInView("#board", ".status", ".actions");
  });

  test("at 320 px a long hint lies clear of the zoom buttons and the board", async ({ page, player }) => {
    await page.setViewportSize(SMALL_PHONE);
    await player.open("#size=20x20");
    await player.press("Hint");
    await player.expectStatus(/to go$/);
    const box = (selector: string) =>
      page.locator(selector).evaluate((part) => part.getBoundingClientRect().toJSON() as DOMRect);
    const status = await box("#status");
    expect(status.top).toBeGreaterThanOrEqual((await box(".tools")).bottom);
    expect(status.bottom).toBeLessThanOrEqual((await box("#board")).top);
  });

  test("a dialog's error and buttons are in view on its side, and above a keyboard", async ({ page, player }) => {
    await player.open(HARDEST);
    await player.enter("U then dance", "Moves to play");
    await expect(page.getByRole("alert")).toContainText("is not a move");
    for (const size of [PHONE_ON_ITS_SIDE, ...ABOVE_KEYBOARD]) {
      await page.setViewportSize(size);
      await player.expectInView("#notice", "dialog .primary");
      await expect(page.getByRole("textbox")).toBeInViewport({ ratio: 0.4 });
    }
  });

  test("a keyboard does not turn an upright phone's page on its side", async ({ page, player }) => {
    await player.open(HARDEST);
    const width = page.getByLabel("Width");
    await width.tap();
    const before = await width.boundingBox();
    await page.setViewportSize({ ...PHONE.viewport, height: 300 });
    expect(await width.boundingBox()).toMatchObject({ x: before?.x, width: before?.width });
  });
});
