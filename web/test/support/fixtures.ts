import { readFile } from "node:fs/promises";
import { test as base, expect, type BrowserContext } from "@playwright/test";
import { watchCanvases } from "./canvas";
import { startDaemon, type Daemon } from "./daemon";
import { Player } from "./player";
import { Proxy } from "./proxy";

interface Fixtures {
  player: Player;
  /** Opens the page in another tab of the same browser. */
  newTab: (fragment?: string) => Promise<Player>;
  /** A proxy in front of the daemon, and a player who comes through it. */
  remote: { proxy: Proxy; player: Player };
  /** Starts a daemon with these flags for one test. */
  serve: (...flags: string[]) => Promise<Daemon>;
}

export const test = base.extend<Fixtures, { daemon: Daemon }>({
  daemon: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const daemon = await startDaemon();
      await use(daemon);
      await daemon.stop();
    },
    { scope: "worker" },
  ],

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
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    context.on("request", (request) => {
      if (!/^(https?:..127\.0\.0\.1:|data:|blob:)/.test(request.url())) faults.push(`A request for ${request.url()}`);
    });
    if (process.env.FRESH_BUNDLE) await useFreshBundle(context);
    await use(context);
    expect(faults).toEqual([]);
  },

  page: async ({ page }, use) => {
    await watchCanvases(page);
    await use(page);
  },

  newTab: ({ context, daemon }, use) =>
    use(async (fragment) => {
      const player = new Player(await context.newPage(), daemon.url);
      await watchCanvases(player.page);
      await player.open(fragment);
      return player;
    }),

  player: ({ page, daemon }, use) => use(new Player(page, daemon.url)),

  remote: async ({ page, daemon }, use) => {
    const proxy = await Proxy.start(daemon.url);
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
