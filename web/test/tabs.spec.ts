import { expect } from "@playwright/test";
import { AFTER_TEN, HARDEST, TEN_MOVES } from "./support/boards";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

/** They are legal on the hardest board, and never solve it. */
const THIRTY_MOVES = TEN_MOVES + "UD".repeat(10);
const OTHER = "#size=3x2&board=4,1,3,0,2,5";

/** The place and length of each game that has moves, going back by Undo. */
async function playedGames(player: Player): Promise<string[]> {
  const places = [];
  do places.push(await player.page.locator("#place").innerText());
  while (await player.leaveForPreviousGame());
  return places.filter((place) => place !== "0 of 0").sort();
}

/** Looks at each tab, and closes it. */
async function close(...players: Player[]): Promise<void> {
  for (const { page } of players) {
    await page.bringToFront();
    await page.close();
  }
}

for (const order of ["first", "last"]) {
  const inOrder = (one: Player, other: Player) => (order === "first" ? [one, other] : [other, one]);

  for (const [what, link] of Object.entries({ "the same game": HARDEST, "another game": OTHER })) {
    test(`an idle tab with ${what} that closes ${order} takes nothing away`, async ({ player, newTab }) => {
      await player.open(HARDEST);
      await player.page.reload();
      const idle = await newTab(link);
      await player.page.bringToFront();
      await player.slide(THIRTY_MOVES);
      await close(...inOrder(idle, player));

      const next = await newTab();
      await next.expectCount("30 moves");
      await next.expectBoard(AFTER_TEN);
    });
  }

  test(`two tabs keep their own games when the newer closes ${order}`, async ({ player, newTab }) => {
    await player.open(HARDEST);
    const other = await newTab(OTHER);
    await other.slide("LDR");
    await player.page.bringToFront();
    await player.slide(TEN_MOVES);
    await close(...inOrder(other, player));
    expect(await playedGames(await newTab())).toEqual(["10 of 10", "3 of 3"]);
  });

  test(`two ways on from one game are both kept when the newer closes ${order}`, async ({ player, newTab }) => {
    await player.open(HARDEST);
    await player.slide(TEN_MOVES);
    await player.page.reload();
    const other = await newTab();
    await other.expectCount("10 moves");
    await other.slide("LU");
    await player.page.bringToFront();
    await player.slide("RUU");
    await close(...inOrder(other, player));
    expect(await playedGames(await newTab())).toEqual(["12 of 12", "13 of 13"]);
  });
}

test("a tab that fell behind does not bring its old position back", async ({ player, newTab }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
  await player.page.reload();
  const idle = await newTab();
  await player.slide("RUU");
  await close(player);
  await idle.page.reload();
  await idle.expectCount("10 moves");
  await close(idle);
  expect(await playedGames(await newTab())).toEqual(["13 of 13"]);
});

test("moves that are on one tab's board outlast being taken back in another", async ({ player, newTab }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
  await player.page.reload();
  const other = await newTab();
  await other.slide("uuuuuD");
  await close(other, player);
  const next = await newTab();
  await next.expectCount("6 moves");
  expect(await playedGames(next)).toEqual(["10 of 10", "6 of 6"]);
});

test("a game that was left for another is not resumed, and is one Undo away", async ({ player, newTab }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
  await player.page.reload();
  await player.press("Mix");
  await close(player);
  const next = await newTab();
  await next.expectCount("0 moves");
  expect(await playedGames(next)).toEqual(["10 of 10"]);
});

test("storage stays bounded, and mixing in one tab spares a game played in another", async ({ player, newTab }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
  await close(player);
  const mixer = await newTab(OTHER);
  for (let mixes = 0; mixes < 60; mixes++) {
    await mixer.page.keyboard.press("m");
    await mixer.settle();
    if (mixes === 30) await mixer.page.reload().then(() => mixer.settle());
  }
  await close(mixer);
  const next = await newTab();
  await next.expectCount("10 moves");
  expect(await next.page.evaluate(() => localStorage.length)).toBeLessThanOrEqual(50);
});

test("damage to one saved game leaves the others", async ({ player, newTab }) => {
  await player.open(HARDEST);
  await player.slide(TEN_MOVES);
  await player.page.evaluate(() => {
    localStorage.setItem("slided-game-2-1", "{");
    localStorage.setItem("slided-game-2-2", '{"link":"#size=3x3","line":"","place":0}');
  });
  await close(player);
  await (await newTab()).expectCount("10 moves");
});
