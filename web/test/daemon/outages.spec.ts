import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, solved, turned } from "../support/boards";
import { test } from "../support/fixtures";
import { Player } from "../support/player";
import { PHONE, PHONE_ON_ITS_SIDE, SMALL_PHONE } from "../support/screens";

const GONE = /^The daemon does not answer\./;

test("a daemon that has stopped is reported, and the board can still be played", async ({ page, serve }) => {
  const daemon = await serve();
  const player = new Player(page, daemon.url);
  await player.open(HARDEST);
  await daemon.stop();
  await player.press("Solve");
  await expect(page.getByRole("alert")).toHaveText(GONE);
  await player.slide("D");
  await player.expectCount("1 move");
  await expect(player.button("Solve")).toBeEnabled();
});

for (const mode of ["cut", "bad gateway"] as const) {
  test(`after a failed call (${mode}), the controls agree with the board and the error goes by itself`, async ({
    page,
    remote,
  }) => {
    const { player, proxy } = remote;
    await player.open(HARDEST);
    proxy.set(mode);
    await player.type("Width", "5");
    await player.choose("Goal", "Snake");
    await expect(page.getByRole("alert")).toHaveText(GONE);
    await expect(page.getByLabel("Width")).toHaveValue("3");
    await expect(player.select("Goal")).toHaveValue("blank-last");
    await player.expectBoard(HARDEST_BOARD);

    proxy.set("clear");
    await expect(page.getByRole("alert")).toBeHidden();
    await player.expectBoard(HARDEST_BOARD);
  });
}

test("a page that opened offline gets its board once the network is back", async ({ page, remote }) => {
  remote.proxy.set("cut");
  await remote.player.open("#board=867/254/3x1");
  await expect(page.getByRole("alert")).toHaveText(GONE);
  remote.proxy.set("clear");
  await remote.player.expectBoard(HARDEST_BOARD);
});

test("the page goes on asking for the daemon after its error is dismissed", async ({ remote: { player, proxy } }) => {
  proxy.set("cut");
  await player.open("#board=867/254/3x1");
  await player.press("Dismiss");
  proxy.set("clear");
  await player.expectBoard(HARDEST_BOARD);
});

test("trying again in the dialog plays its moves once, and closes it", async ({ page, remote: { player, proxy } }) => {
  await page.clock.install({ time: 0 });
  await player.open(HARDEST);
  // The page would otherwise find the daemon by itself, and take the error away.
  await page.clock.pauseAt(3_600_000);
  proxy.set("bad gateway");
  await player.enter("DU", "Moves to play");
  await expect(page.getByRole("alert")).toHaveText(GONE);
  proxy.set("clear");
  await player.press("Try again");
  await expect(page.getByRole("dialog")).toBeHidden();
  await player.expectPlace("2 of 2");
  await player.press("Paste or edit…");
  await expect(page.getByRole("textbox")).toHaveValue("");
});

test("a search that is cut off keeps its best solution", async ({ page, remote: { player, proxy } }) => {
  await player.open(turned(6));
  await player.choose("Search for", "60 s");
  await player.press("Solve");
  await expect(page.locator(".plot")).toBeVisible();
  proxy.set("cut");
  await expect(page.getByRole("alert")).toHaveText(GONE);
  await page.getByRole("slider").press("End");
  await player.expectStatus("Solved!");
});

test("a hung daemon is called slow, and then given up", async ({ page, remote: { player, proxy } }) => {
  await page.clock.install({ time: 0 });
  await player.open(HARDEST);
  await player.press("Hint");
  await player.expectStatus(/to go$/);
  await page.clock.pauseAt(3_600_000);
  proxy.set("hung");
  await player.press("Solve");
  await page.clock.runFor(4000);
  await expect(page.locator("#notice p")).toHaveText("The solver is slow to answer…");
  await page.clock.runFor(17_000);
  await expect(page.getByRole("alert")).toHaveText(GONE);
  await expect(player.button("Solve")).toBeEnabled();
});

const WAYS_TO_ABANDON: Record<string, (player: Player) => Promise<void>> = {
  Cancel: (player) => player.press("Cancel"),
  "a move": (player) => player.slide("D"),
};

for (const [name, abandon] of Object.entries(WAYS_TO_ABANDON)) {
  test(`a long Mix shows its progress, and after ${name} never replaces the game`, async ({ page, remote }) => {
    const { player, proxy } = remote;
    await player.open(HARDEST);
    await player.press("Hint");
    await player.expectStatus(/to go$/);
    proxy.set("hung");
    await player.type("Mix distance", "20");
    await expect(page.locator("#notice p")).toHaveText("Looking for a board at distance 20…");
    await expect(page.getByRole("progressbar")).toBeVisible();

    const dropped = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/Scramble"));
    await abandon(player);
    await dropped;
    const board = await player.board();
    proxy.set("clear");
    await player.press("Solve");
    await player.expectVerdict(/optimal$/);
    await player.expectBoard(board);
  });
}

test.describe("on a phone", () => {
  test.use(PHONE);

  test("the board and all that plays it are in view together, and an error covers none of it", async ({
    page,
    remote,
  }) => {
    const { player, proxy } = remote;
    const sizes = [
      SMALL_PHONE,
      PHONE_ON_ITS_SIDE,
      { width: 390, height: 844 },
      { width: 844, height: 390 },
      { width: 1024, height: 600 },
    ];
    for (const fragment of [HARDEST, solved(100).replace("9999,0", "0,9999")]) {
      proxy.set("cut");
      await player.open(fragment);
      await expect(page.getByRole("alert")).toBeVisible();
      for (const size of sizes) {
        await page.setViewportSize(size);
        await player.expectInView("#board", ".actions", ".player", ".tools");
        expect(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
      }
    }
  });
});
