import { expect, type Locator, type Page } from "@playwright/test";
import { HARDEST } from "./boards";
import { paintedTiles, type Painted } from "./canvas";

const ARROWS: Record<string, string> = { U: "ArrowUp", D: "ArrowDown", L: "ArrowLeft", R: "ArrowRight" };

/** The page as a person meets it. */
export class Player {
  constructor(
    readonly page: Page,
    readonly url: string,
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

  select(name: string): Locator {
    return this.page.getByRole("combobox", { name });
  }

  async press(name: string): Promise<void> {
    await this.button(name).click();
    await this.settle();
  }

  async choose(name: string, label: string): Promise<void> {
    await this.select(name).selectOption({ label });
    await this.settle();
  }

  async type(name: string, text: string): Promise<void> {
    const field = this.page.getByRole("spinbutton", { name });
    await field.fill(text);
    await field.press("Enter");
  }

  /** Presses the arrow keys for moves such as "RRU". */
  async slide(moves: string): Promise<void> {
    for (const letter of moves) await this.page.keyboard.press(ARROWS[letter] ?? letter);
  }

  /** Takes back every move, and then the game itself. Says whether there was one before it. */
  async leaveForPreviousGame(): Promise<boolean> {
    const slider = this.page.getByRole("slider");
    if (await slider.isEnabled()) await slider.fill("0");
    await this.expectCount("0 moves");
    if (await this.button("Undo").isDisabled()) return false;
    await this.press("Undo");
    return true;
  }

  async enter(text: string, subject = "A board or a link"): Promise<void> {
    await this.press("Paste or edit…");
    await this.choose("The text is", subject);
    await this.page.getByRole("textbox").fill(text);
    await this.page.locator("dialog .primary").click();
    await this.settle();
  }

  tiles(): Promise<Painted[]> {
    return paintedTiles(this.page);
  }

  async tile(number: number): Promise<Painted> {
    await this.page.locator("#board").scrollIntoViewIfNeeded();
    await expect.poll(async () => (await this.tiles()).map(({ tile }) => tile)).toContain(number);
    const found = (await this.tiles()).find(({ tile }) => tile === number);
    if (!found) throw new Error(`Tile ${number} is not in view.`);
    return found;
  }

  async click(number: number): Promise<void> {
    const { x, y } = await this.tile(number);
    await this.page.mouse.click(x, y);
  }

  /** Drags with the mouse from a tile, by some pixels. */
  async drag(number: number, dx: number, dy: number): Promise<void> {
    const { x, y } = await this.tile(number);
    await this.page.mouse.move(x, y);
    await this.page.mouse.down();
    await this.page.mouse.move(x + dx, y + dy, { steps: 4 });
    await this.page.mouse.up();
  }

  /** A small board as "1 2/3 0", as a screen reader has it. */
  async board(): Promise<string> {
    const label = await this.page.locator("#board").getAttribute("aria-label");
    return label?.split("; ").slice(1).join("/") ?? "";
  }

  /** Expects the board to be both spoken and painted so. */
  async expectBoard(board: string): Promise<void> {
    await expect.poll(() => this.board()).toBe(board);
    const tiles = board.split(/[ /]/).map(Number).filter(Boolean);
    await expect.poll(async () => (await this.tiles()).map(({ tile }) => tile)).toEqual(tiles);
  }

  /** Opens the hardest 3x3 board, and expects Solve to prove its distance. */
  async expectSolving(): Promise<void> {
    await this.open(HARDEST);
    await this.choose("Search for", "60 s");
    await this.press("Solve");
    await this.expectVerdict("31 moves from the start, proven optimal");
  }

  async expectCount(text: string): Promise<void> {
    await expect(this.page.locator("#count")).toHaveText(text);
  }

  /** The line under the status, which has the verdict of a solution. */
  async expectVerdict(text: string | RegExp): Promise<void> {
    await expect(this.page.locator("#detail")).toHaveText(text);
  }

  async expectPlace(text: string | RegExp): Promise<void> {
    await expect(this.page.locator("#place")).toHaveText(text);
  }

  /** The tiles whose colour is that of one of them. */
  async colouredAs(number: number): Promise<number[]> {
    const { colour } = await this.tile(number);
    return (await this.tiles()).filter((tile) => tile.colour === colour).map(({ tile }) => tile);
  }

  /** Expects each of some parts of the page to be wholly on the screen. */
  async expectInView(...selectors: string[]): Promise<void> {
    for (const selector of selectors) await expect(this.page.locator(selector)).toBeInViewport({ ratio: 0.99 });
  }

  async expectStatus(text: string | RegExp): Promise<void> {
    await expect(this.page.locator("#status")).toHaveText(text);
  }
}
