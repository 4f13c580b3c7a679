import { readFile } from "node:fs/promises";
import { test as base, expect, type BrowserContext } from "@playwright/test";
import { watchCanvases } from "./canvas";
import { startDaemon, type Daemon } from "./daemon";
import { Host, staticPage } from "./host";
import { Player } from "./player";
import { Proxy } from "./proxy";

export interface Options {
  /** Which build of the page is under test. */
  build: "served" | "static";
}

interface Fixtures {
  player: Player;
  /** Opens the page in another tab of the same browser. */
  newTab: (fragment?: string) => Promise<Player>;
  /** A proxy in front of the daemon, and a player who comes through it. */
  remote: { proxy: Proxy; player: Player };
  /** Starts a daemon with these flags for one test. */
  serve: (...flags: string[]) => Promise<Daemon>;
  /** A web server with no files yet, for one test. */
  host: Host;
}

export const test = base.extend<Fixtures, Options & { site: string }>({
  build: ["served", { option: true, scope: "worker" }],

  /** The page's URL, on a daemon or on a plain web server. */
  site: [
    async ({ build }, use) => {
      if (build === "served") {
        const daemon = await startDaemon();
        await use(daemon.url);
        await daemon.stop();
      } else {
        const host = await Host.start();
        await use(host.deploy("/games/slided/", staticPage()));
        host.stop();
      }
    },
    { scope: "worker" },
  ],

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  host: async ({}, use) => {
    const host = await Host.start();
    await use(host);
    host.stop();
  },

  // eslint-disable-next-line no-empty-pattern -- As above.
  serve: async ({}, use) => {
    const started: Daemon[] = [];
    await use(async (...flags) => {
      const daemon = await startDaemon(...flags);
      started.push(daemon);
      return daemon;
    });
    await Promise.all(started.map((daemon) => daemon.stop()));
  },

  /** Fails any test in which a tab throws, breaks its policy or loads from elsewhere. */
  context: async ({ context, build }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(https?:..127\.0\.0\.1:|file:|data:|blob:)/.test(request.url()))
        faults.push(`A request for ${request.url()}`);
    });
    if (process.env.FRESH_BUNDLE && build === "served") await useFreshBundle(context);
    await use(context);
    expect(faults).toEqual([]);
  },

  page: async ({ page }, use) => {
    await watchCanvases(page);
    await use(page);
  },

  newTab: ({ context, site }, use) =>
    use(async (fragment) => {
      const player = new Player(await context.newPage(), site);
      await watchCanvases(player.page);
      await player.open(fragment);
      return player;
    }),

  player: ({ page, site }, use) => use(new Player(page, site)),

  remote: async ({ page, site }, use) => {
    const proxy = await Proxy.start(site);
    await use({ proxy, player: new Player(page, proxy.url) });
    proxy.stop();
  },
});

/** Puts the files of dist/ in place of those that the daemon embeds, to try a change without building it again. */
async function useFreshBundle(context: BrowserContext): Promise<void> {
  await context.route(/\/(app\.js|app\.css)?$/, async (route) => {
    const name = /app\.\w+$/.exec(route.request().url())?.[0] ?? "index.html";
    await route.fulfill({ response: await route.fetch(), body: await readFile(`dist/${name}`) });
  });
}
