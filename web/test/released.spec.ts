import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import type { Player } from "./support/player";

const SAVED = readFileSync("../tests/released/saved-games.json", "utf8");

/** What the release's page showed for each of those games, latest first. */
const SHOWN = [
  { place: "10 of 12", link: "#size=4x4&board=9,15,14,1,10,11,4,6,0,7,3,12,13,8,5,2" },
  { place: "5 of 31", link: "#size=3x3&board=8,7,4,2,0,6,3,5,1" },
  { place: "3 of 3", link: "#size=3x3&board=8,7,0,2,6,4,3,5,1&goal=snake&groups=1,1,1,0,0,0,2,2,3" },
  { place: "8 of 8", link: "#size=4x4&board=1,0,9,3,14,2,4,12,5,11,15,13,6,7,8,10&grouping=first-row" },
  { place: "1 of 1", link: "#size=3x2&board=1,0,3,4,2,5&goal=4,1,3,0,2,5" },
  { place: "7 of 7", link: "#size=3x3&board=1,2,3,4,5,6,7,8,0" },
];

/** Puts the games in storage from a file of the same origin, as if the release's page had. */
async function leaveGames(player: Player, ...areas: ("localStorage" | "sessionStorage")[]): Promise<void> {
  await player.page.goto(`${player.url}licenses.txt`);
  for (const area of areas)
    await player.page.evaluate(({ area, text }) => window[area].setItem("slided-games-1", text), { area, text: SAVED });
}

async function expectEveryGame(player: Player): Promise<void> {
  const { page } = player;
  for (const [index, { place, link }] of SHOWN.entries()) {
    if (index > 0) await player.leaveForPreviousGame();
    await expect(page.locator("#place")).toHaveText(place);
    await expect(page).toHaveURL(player.url + link);
  }
  await page.getByRole("slider").fill("0");
  await expect(player.button("Undo")).toBeDisabled();
}

test("the release's games open in a new tab, and in the next", async ({ player, newTab }) => {
  await leaveGames(player, "localStorage");
  await player.open();
  await player.expectCount("10 moves");
  await player.page.close();
  await expectEveryGame(await newTab());
});

test("the release's games open in the tab that had them", async ({ player }) => {
  await leaveGames(player, "sessionStorage");
  await player.open();
  await player.page.reload();
  await expectEveryGame(player);
});

test("games that the release kept in both places are not doubled", async ({ player, newTab }) => {
  await leaveGames(player, "localStorage", "sessionStorage");
  await player.open();
  await expectEveryGame(await newTab());
});

test("the release's games are kept when there is no room to move them", async ({ page, player }) => {
  await leaveGames(player, "localStorage");
  await page.addInitScript(() => {
    // eslint-disable-next-line @typescript-eslint/unbound-method -- It is called with its object below.
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      if (key !== "slided-games-1") throw new DOMException("It is full.", "QuotaExceededError");
      setItem.call(this, key, value);
    };
  });
  await player.open();
  await page.reload();
  await expectEveryGame(player);
});
