import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, turned } from "../support/boards";
import { test } from "../support/fixtures";
import { staticPage } from "../support/host";
import { Player } from "../support/player";

for (const [folder, name] of [
  ["/", ""],
  ["/a%20b/c/", "index.html?from=elsewhere"],
] as const) {
  test(`the page works at ${folder}${name}, and its links lead there`, async ({ page, context, host }) => {
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    const player = new Player(page, host.deploy(folder, staticPage()) + name);
    await player.open(HARDEST);
    await player.press("Copy link");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(player.url + HARDEST);
    await player.expectSolving();
  });
}

test("the page works as a file, with no server", async ({ page }) => {
  await new Player(page, pathToFileURL("static/index.html").href).expectSolving();
});

test("the page works without what browsers keep from plain HTTP", async ({ page, player }) => {
  await page.addInitScript(() => {
    for (const name of ["serviceWorker", "clipboard", "locks"]) Reflect.deleteProperty(Navigator.prototype, name);
    for (const name of ["subtle", "randomUUID"]) Reflect.deleteProperty(Crypto.prototype, name);
  });
  await player.expectSolving();
  expect(await page.evaluate(() => "serviceWorker" in navigator)).toBe(false);
});

test("the page's policy keeps another script from running", async ({ browser, site }) => {
  // The usual context fails a test that breaks the policy.
  const page = await browser.newPage();
  await page.goto(site);
  await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
  });
  await expect(page).toHaveTitle(/^slided/);
  await page.close();
});

test("the licences cover the page's libraries and the engine's", async ({ page, player }) => {
  await player.open(HARDEST);
  await page.getByRole("link", { name: "Licences" }).click();
  for (const name of ["preact", "prost"]) await expect(page.locator("body")).toContainText(name);
});

test("an engine that cannot start is reported, and the page recovers when it can", async ({ page, player }) => {
  await page.addInitScript(() => Object.assign(window, { RealWorker: Worker, Worker: undefined }));
  await player.open(HARDEST);
  await expect(page.getByRole("alert")).toHaveText(/^The solver does not run in this browser\./);
  await player.expectBoard(HARDEST_BOARD);
  await player.slide("D");
  await player.expectCount("1 move");

  await page.evaluate("window.Worker = RealWorker");
  await expect(page.getByRole("alert")).toBeHidden();
  await player.press("Hint");
  await player.expectStatus(/to go$/);
});

test("a search that has had its time ends with no complaint", async ({ page, player }) => {
  await player.open(turned(6));
  await player.choose("Search for", "1 s");
  await player.press("Solve");
  await player.expectVerdict(/not proven optimal$/);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("a search goes on after the browser has frozen its tab", async ({ page, player }) => {
  await page.clock.install();
  await player.open(turned(6));
  await player.choose("Search for", "a proof");
  await player.press("Solve");
  await expect(page.locator(".plot")).toBeVisible();
  await page.clock.fastForward("10:00");
  await expect(page.locator("#solver .legend")).toContainText(/in 6\d\d\.\d s/);
  await expect(page.locator("#notice")).toBeHidden();
  await expect(player.button("Stop")).toBeVisible();
});
