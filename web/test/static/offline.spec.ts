import { expect, type Page } from "@playwright/test";
import { HARDEST } from "../support/boards";
import { test } from "../support/fixtures";
import { staticPage, type Files } from "../support/host";
import { Player } from "../support/player";
import { onPath } from "../support/programs";
import { ENGINES, helpers, withBrowser } from "../support/webdriver";

const OTHER_SITE = { "index.html": "<title>Another site</title>" };

/** The static page as another build would make it, with its name as its title. */
function version(name: string): Files {
  const files = staticPage();
  const hash = /content="slided (\S+)"/.exec(files["index.html"] ?? "")?.[1] ?? "";
  const change = (text: string) => text.replace(hash, `version-${name}`).replace(/(?<=<title>)[^<]*/, name);
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [file, change(text)]));
}

/** Waits until the service worker of the page's folder has its copy, and no other is on its way. */
async function kept(page: Page): Promise<void> {
  await expect
    .poll(() =>
      page.evaluate(async () => {
        const found = await navigator.serviceWorker.getRegistration();
        const isOwn = found?.scope === new URL(".", location.href).href;
        return isOwn && found.active?.state === "activated" && !found.installing && !found.waiting;
      }),
    )
    .toBe(true);
}

/** Has the browser look for a new service worker now, which it otherwise does a little after each load. */
async function update(page: Page): Promise<void> {
  await page.evaluate(async () => {
    await (await navigator.serviceWorker.ready).update();
  });
  await kept(page);
}

test("one visit downloads the page once, and then all of it works offline", async ({ page, host }) => {
  const folder = host.deploy("/games/", staticPage());
  await new Player(page, folder).open(HARDEST);
  await kept(page);
  expect(host.sent.filter((path) => path.endsWith(".html"))).toEqual(["/games/index.html"]);

  host.mode = "cut";
  await new Player(page, `${folder}index.html?never=seen`).expectSolving();
  await page.getByRole("link", { name: "Licences" }).click();
  await expect(page.locator("body")).toContainText("preact");
});

for (const mode of ["hung", "failing"] as const) {
  test(`the copy stands in for a server that is ${mode}`, async ({ page, host }) => {
    const folder = host.deploy("/", version("one"));
    await page.goto(folder);
    await kept(page);
    host.mode = mode;
    await page.reload();
    await expect(page).toHaveTitle("one");
  });
}

test("a new deploy shows at the next load and is kept, while an open tab goes on", async ({ page, context, host }) => {
  const player = new Player(page, host.deploy("/games/", version("one")));
  await player.open(HARDEST);
  await kept(page);

  host.deploy("/games/", version("two"));
  const second = await context.newPage();
  await second.goto(player.url);
  await expect(second).toHaveTitle("two");
  await update(second);

  host.mode = "cut";
  await second.reload();
  await expect(second).toHaveTitle("two");
  expect(await second.evaluate(() => caches.keys())).toHaveLength(1);
  await player.expectSolving();
  await expect(page).toHaveTitle("one");
});

test("a deploy that is half done is kept only once it is whole", async ({ page, host }) => {
  await page.goto(host.deploy("/", version("one")));
  await kept(page);
  const { "index.html": last = "", ...first } = version("two");
  host.deploy("/", first);
  await update(page);
  host.deploy("/", { "index.html": last });
  await update(page);

  host.mode = "cut";
  await page.reload();
  await expect(page).toHaveTitle("two");
});

test("copies in nested folders are kept apart, and other apps are left alone", async ({ page, host }) => {
  const other = host.deploy("/other/", OTHER_SITE);
  await page.goto(other);
  await page.evaluate(() => caches.open("other").then((cache) => cache.add("index.html")));
  const copies = { outer: host.deploy("/", version("outer")), inner: host.deploy("/inner/", version("inner")) };
  for (const folder of Object.values(copies)) {
    await page.goto(folder);
    await kept(page);
  }
  expect((await page.goto(other))?.fromServiceWorker()).toBe(false);
  expect(await page.evaluate(() => caches.match("index.html").then((found) => found?.ok))).toBe(true);

  host.mode = "cut";
  for (const [name, folder] of Object.entries(copies)) {
    await page.goto(folder);
    await expect(page).toHaveTitle(name);
  }
});

test("a site that takes over the folder is seen at once", async ({ page, host }) => {
  await page.goto(host.deploy("/", staticPage()));
  await kept(page);
  host.deploy("/", OTHER_SITE);
  await page.reload();
  await expect(page).toHaveTitle("Another site");
});

test("a copy that another app has cleared is made again, even through a redirect", async ({ page, host }) => {
  host.redirectsIndex = true;
  const folder = host.deploy("/games/", version("one"));
  await page.goto(folder);
  await kept(page);
  await page.evaluate(async () => Promise.all((await caches.keys()).map((name) => caches.delete(name))));
  await page.goto(`${folder}index.html`);
  await expect.poll(() => page.evaluate(() => caches.match("index.html").then(Boolean))).toBe(true);

  host.mode = "cut";
  await page.reload();
  await expect(page).toHaveTitle("one");
});

for (const [name, engine] of Object.entries(ENGINES)) {
  test(`the page solves offline in ${name}`, async ({ host }) => {
    test.skip(!engine.needs.every(onPath), `It needs ${engine.needs.join(" and ")}.`);
    test.slow();

    const folder = host.deploy("/games/", staticPage());
    const obstacle = await withBrowser(engine, async (browser) => {
      const { expectText, keys } = helpers(browser);
      await browser.get(folder);
      await browser.executeScript("return navigator.serviceWorker.ready.then(() => true)");
      host.mode = "cut";
      await browser.get(`${folder}index.html${HARDEST}`);
      await keys("s");
      await expectText("detail", "31 moves from the start, proven optimal");
    });
    test.skip(obstacle !== undefined, `${name} does not start here. ${obstacle ?? ""}`);
  });
}
