import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { startDaemon, type Daemon } from "./daemon";

/** One of the two 3x3 boards that need 31 moves, the most that any does. */
export const HARDEST = "#size=3x3&board=8,6,7,2,5,4,3,0,1";
export const SOLVED = "1 2 3/4 5 6/7 8 0";

/** The page as a person meets it. */
export class Player {
  constructor(
    private readonly page: Page,
    private readonly url: string,
  ) {}

  async open(fragment = ""): Promise<void> {
    await this.page.goto(this.url + fragment);
    await this.settle();
  }

  /** Waits until no new board is on its way. */
  async settle(): Promise<void> {
    await expect(this.page.locator("#board")).toHaveAttribute("aria-busy", "false");
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async press(name: string): Promise<void> {
    await this.button(name).click();
    await this.settle();
  }

  tile(number: number): Locator {
    return this.page.locator(`#board [data-tile="${number}"]`);
  }

  async enter(text: string): Promise<void> {
    await this.press("Paste or edit…");
    await this.page.getByLabel("One row a line").fill(text);
    await this.press("Use this board");
  }

  /** The board as "1 2/3 0", read from where the tiles are on the screen. */
  board(): Promise<string> {
    return this.page.locator("#board").evaluate((tray) => {
      const frame = tray.getBoundingClientRect();
      const side = tray.children[0]?.getBoundingClientRect().width ?? NaN;
      const cells = (pixels: number) => Math.round(pixels / side);
      const rows = Array.from({ length: cells(tray.clientHeight) }, () =>
        Array<string>(cells(tray.clientWidth)).fill("0"),
      );
      for (const tile of tray.children) {
        const { x, y } = tile.getBoundingClientRect();
        rows[cells(y - frame.y - tray.clientTop)]?.splice(cells(x - frame.x - tray.clientLeft), 1, tile.textContent);
      }
      return rows.map((row) => row.join(" ")).join("/");
    });
  }

  async expectBoard(board: string): Promise<void> {
    await expect.poll(() => this.board()).toBe(board);
  }
}

interface Fixtures {
  player: Player;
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

  /** Fails any test in which the page throws, breaks its policy or loads from elsewhere. */
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith("http://127.0.0.1:")) faults.push(`A request for ${request.url()}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },

  player: ({ page, daemon }, use) => use(new Player(page, daemon.url)),
});
