/** The installed package in Chromium: with no bundler, from another origin, and through Vite. */

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import type * as Slided from "slided";
import * as vite from "vite";
import { HARDEST, HOPELESS } from "./support/boards.js";
import { project } from "./support/project.js";

/** The global that each page here sets. */
declare const slided: typeof Slided;

const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:";

const script = (from: string) => `
  import * as slided from "${from}";
  window.slided = slided;
  slided.solve("${HARDEST}").then(({ length }) => length, String).then((text) => (document.body.textContent = text));`;
const HTML = '<!doctype html><body><script type="module" src="./main.js"></script>';

/** Serves a page, and the package's dist folder as a copy of it would be served. */
async function serve(from = "./slided/index.js", policy?: string) {
  const server = createServer(({ url = "" }, response) => {
    response.setHeader("access-control-allow-origin", "*");
    if (policy) response.setHeader("content-security-policy", policy);
    response.setHeader("content-type", url.endsWith(".js") ? "text/javascript" : "text/html");
    if (url.startsWith("/slided/"))
      response.end(readFileSync(join(project, "node_modules/slided/dist", basename(url))));
    else response.end(url === "/main.js" ? script(from) : HTML);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

async function expectAnswer(page: Page, address = "") {
  await page.goto(address);
  await expect(page.locator("body")).toHaveText("31");
}

function viteProject(name: string) {
  const root = join(project, name);
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, "index.html"), HTML);
  writeFileSync(join(root, "main.js"), script("slided"));
  const loopback = { host: "127.0.0.1", port: 0 };
  return { root, logLevel: "error", server: loopback, preview: loopback } as const;
}

const test = base.extend<{ ready: Page }>({
  ready: async ({ page }, use) => {
    await expectAnswer(page, await serve(undefined, POLICY));
    await use(page);
  },
});

test("it loads from another origin", async ({ page }) => {
  await expectAnswer(page, await serve(`${await serve()}slided/index.js`));
});

test("it works under vite dev", async ({ page }) => {
  const server = await (await vite.createServer(viteProject("dev"))).listen();
  const preBundled = page.waitForRequest(/\.vite\/deps\/slided\.js/);
  await expectAnswer(page, server.resolvedUrls?.local[0]);
  await preBundled;
  await server.close();
});

test("it works after vite build", async ({ page }) => {
  await vite.build(viteProject("build"));
  const server = await vite.preview(viteProject("build"));
  await expectAnswer(page, server.resolvedUrls?.local[0]);
  await server.close();
});

test("a policy that forbids the worker or the module is an UnavailableError", async ({ page }) => {
  for (const policy of ["script-src 'self' 'wasm-unsafe-eval'", "script-src 'self'; worker-src blob:"]) {
    await page.goto(await serve(undefined, policy));
    await expect(page.locator("body")).toHaveText(/^UnavailableError: the engine did not start/);
  }
});

test("a search reports progress and is cancelled", async ({ ready }) => {
  const outcome = await ready.evaluate(async (board) => {
    const controller = new AbortController();
    const onProgress = ({ lowerBound }: Slided.Progress) => lowerBound > 0 && controller.abort("enough");
    return slided.solve(board, { quality: "optimal", signal: controller.signal, onProgress }).catch(String);
  }, HOPELESS);
  expect(outcome).toBe("enough");
});

test("the page and the engine each run while the other is busy", async ({ ready }) => {
  const { outcome, elapsedMs } = await ready.evaluate(async (board) => {
    const controller = new AbortController();
    const endless = slided.solve(board, { quality: "optimal", timeLimitMs: Infinity, signal: controller.signal });
    for (let frame = 0; frame < 30; frame++) await new Promise(requestAnimationFrame);
    controller.abort("still searching");
    const outcome = await endless.catch(String);

    const brief = slided.solve(board, { timeLimitMs: 50 });
    await new Promise(requestAnimationFrame);
    for (const end = performance.now() + 2000; performance.now() < end;);
    return { outcome, elapsedMs: (await brief).elapsedMs };
  }, HOPELESS);
  expect(outcome).toBe("still searching");
  expect(elapsedMs).toBeLessThan(2000);
});

test("a trap fails its call, and the next call has a new engine", async ({ ready }) => {
  await ready.workers()[0]?.evaluate(`Math.random = () => { throw new WebAssembly.RuntimeError("unreachable"); }; 0`);
  const outcomes = await ready.evaluate(async (board) => {
    return [await slided.scramble(3, 3).catch(String), (await slided.solve(board)).length];
  }, HARDEST);
  expect(outcomes).toEqual(["SlidedError: the engine failed: RuntimeError: unreachable", 31]);
});

test("limits hold and proofs end on a clock that ticks ten times a second", async ({ ready }) => {
  await ready.workers()[0]?.evaluate(`{
    const now = performance.now.bind(performance);
    performance.now = () => Math.ceil(now() / 100) * 100;
  }`);
  const outcomes = await ready.evaluate(async (board) => {
    const { moves } = await slided.solve(board, { timeLimitMs: 20 });
    const [scramble] = await slided.scramble(4, 4, { distance: 36, seed: 1 });
    return [await slided.verify(board, moves), scramble && (await slided.solve(scramble, { quality: "optimal" }))];
  }, HOPELESS);
  expect(outcomes).toMatchObject([{ verdict: "solved" }, { length: 36, optimal: true }]);
});

test("an idle engine ends after five minutes, and the next call starts another", async ({ page }) => {
  await page.clock.install();
  await expectAnswer(page, await serve());
  await page.clock.fastForward("04:00");
  expect(page.workers()).toHaveLength(1);
  await page.clock.fastForward("01:01");
  await expect.poll(() => page.workers()).toHaveLength(0);
  expect(await page.evaluate((board) => slided.solve(board), HARDEST)).toMatchObject({ length: 31 });
});
