import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { HARDEST, HARDEST_BOARD, SOLVED } from "./support/boards";
import { test } from "./support/fixtures";

test("an unsolvable board is questioned, and only then explained, marked and repaired", async ({ page, player }) => {
  await player.open();
  await player.enter("1 2 3\n4 5 6\n8 7 0");
  await player.expectStatus("Was it entered correctly?");
  await expect(player.button("Swap")).toBeHidden();
  await expect(player.button("Solve")).toBeHidden();
  expect(await player.colouredAs(7)).toEqual([7]);

  await player.press("It is right");
  await expect(page.locator("#explanation")).toContainText("the board is unsolvable");
  await player.expectVerdict("Swapping 7 and 8 makes another puzzle");
  expect(await player.colouredAs(7)).toEqual([8, 7]);
  await player.press("Swap");
  await player.expectBoard(SOLVED);
  await expect(page.locator("#obstacle")).toBeHidden();
});

test("a row may have no repair", async ({ page, player }) => {
  await player.open("#size=4x1&board=1,2,3,0");
  await player.enter("2 3 1 0");
  await player.expectBoard("2 3 1 0");
  await player.press("It is right");
  await expect(page.locator("#explanation")).toContainText("No single swap");
  await expect(player.button("Swap")).toBeHidden();
  await player.press("Correct it");
  await expect(page.getByRole("textbox")).toHaveValue("4x1: 2 3 1 0");
});

test("the dialog takes its own text for one row or column, and the page's own link", async ({ page, player }) => {
  for (const [link, board] of Object.entries({ "4x1&board=1,2,0,3": "1 2 0 3", "1x4&board=1,0,2,3": "1/0/2/3" })) {
    await player.open(`#size=${link}`);
    await player.press("Paste or edit…");
    await player.press("Use this board");
    await expect(page.getByRole("dialog")).toBeHidden();
    await player.expectBoard(board);
  }
  await player.enter(`${player.url}#size=3x2&board=1,2,3,5,4,0&goal=snake`);
  await player.expectBoard("1 2 3/5 4 0");
  await expect(player.select("Goal")).toHaveValue("snake");
});

test("the dialog keeps its draft when it is closed", async ({ page, player }) => {
  const text = page.getByRole("textbox");
  await player.open(HARDEST);
  for (const close of [() => player.press("Close"), () => page.keyboard.press("Escape")]) {
    await player.press("Paste or edit…");
    await text.fill("1 2 3\n4");
    await close();
    await expect(text).toBeHidden();
  }
  await player.press("Paste or edit…");
  await expect(text).toHaveValue("1 2 3\n4");
  await player.press("Discard the draft");
  await expect(text).toHaveValue("8 6 7\n2 5 4\n3 0 1");
});

test("a board or a scramble can be pasted on the page", async ({ page, player }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await player.open();
  for (const [text, board] of Object.entries({ "1 2 3\n4 0 5": "1 2 3/4 0 5", "R2 D": "0 2 3/1 4 5" })) {
    await page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await page.keyboard.press("ControlOrMeta+v");
    await player.expectBoard(board);
  }
  await expect(page.getByRole("alert")).toContainText("Read as a scramble");
});

test("a scramble is read in the chosen notation, and an illegal one is refused", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.enter("left, left, up", "A scramble");
  await expect(page.getByRole("alert")).toContainText("at position 1, move 1 cannot be made: ");
  await player.choose("Moves say", "Where the blank goes");
  await player.press("Use this scramble");
  await player.expectBoard("1 2 3/0 5 6/4 7 8");
  await player.expectCount("0 moves");
});

test("an illegal move is refused with its place and its reason, and is selected", async ({ page, player }) => {
  await player.open(HARDEST);
  await player.enter("D D // to the top\nL U L", "Moves to play");
  await expect(page.getByRole("alert")).toHaveText(
    "That list of moves cannot be used: at position 5 of line 2, move 5 cannot be made: " +
      "no tile can go left, since the blank is in the rightmost column.",
  );
  const selection = (field: HTMLTextAreaElement) => field.value.slice(field.selectionStart - 2, field.selectionEnd);
  await expect.poll(() => page.getByRole("textbox").evaluate(selection)).toBe("U L");
});

test("an illegal move in a pasted link selects nothing else in it", async ({ page, player }) => {
  const link = `${HARDEST}&moves=DLL`;
  await player.open(HARDEST);
  await player.enter(link);
  await expect(page.getByRole("alert")).toHaveText(/^That link's list of moves cannot be used: .*move 3 cannot be/);
  // A move is selected after the frame that shows its refusal.
  await player.tiles();
  await player.tiles();
  await expect(page.getByRole("textbox")).toHaveJSProperty("selectionStart", link.length);
});

test("the address carries the position and its goal to another visit", async ({ page, player }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await player.open(HARDEST);
  await player.press("Make this the goal");
  await player.click(5);
  const fragment = "#size=3x3&board=8,6,7,2,0,4,3,5,1&goal=8,6,7,2,5,4,3,0,1";
  await expect(page).toHaveURL(({ hash }) => hash === fragment);
  await player.press("Copy link");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(page.url());

  await page.goto("about:blank");
  await page.addInitScript(() => [sessionStorage, localStorage].forEach((storage) => storage.clear()));
  await player.open(fragment);
  await player.expectBoard("8 6 7/2 0 4/3 5 1");
  await player.press("Hint");
  await player.expectStatus("Slide tile 5 up: 1 move to go");
});

test("a link with no board is mixed at its size, towards its goal", async ({ player }) => {
  const goals = { "#size=3x2&goal=Snake": "1 2 3/0 5 4", "#goal=3,2/1,0": "3 2/1 0", "#size=3": SOLVED };
  for (const [fragment, goal] of Object.entries(goals)) {
    await player.open(fragment);
    await player.press("Show the goal");
    await player.expectBoard(goal);
    await player.press("Hint");
    await player.expectStatus(/to go$/);
  }
});

test("the links in the docs can be solved", async ({ player }) => {
  const fragments = (await readFile("../docs/page.md", "utf8")).match(/(?<=50051\/)#\S+/g) ?? [];
  expect(fragments).not.toEqual([]);
  for (const fragment of fragments) {
    await player.open(fragment);
    await player.press("Hint");
    await player.expectStatus(/to go$/);
  }
});

test("a bad link names the part that is wrong, and leaves the game", async ({ page, player }) => {
  await player.open(HARDEST);
  const blamed = [
    ["#board=1,1,2,0", "board"],
    ["#board=1,2,3,0&goal=1,1,2,0", "goal"],
    ["#size=101x2", "size"],
    ["#board=1,2,3,0&goal=spirl", "goal"],
    ["#size=big", "size"],
    ["#size=2x2&metric=clicks", "metric"],
    ["#size=2x2&solution=L", "link"],
    ["#size=2x2&board=1,2,0,3&solution=D", "solution"],
    ["#size=2x2&board=1,2,3,0&goal=1,2,3,4,5,0", "goal"],
  ] as const;
  for (const [fragment, subject] of blamed) {
    await player.open(fragment);
    await expect(page.getByRole("alert")).toHaveText(new RegExp(`^That ${subject} cannot be used: .*\\.$`));
  }
  await player.expectBoard(HARDEST_BOARD);
});

test("what is shown is saved as SVG, whether it is the board or the goal", async ({ page, player }) => {
  const save = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), player.press("Save SVG")]);
    const tiles = (await readFile(await download.path(), "utf8")).match(/(?<=>)\d(?=<)/g);
    return [download.suggestedFilename(), tiles?.join("")];
  };
  await player.open(HARDEST);
  expect(await save()).toEqual(["slided-3x3.svg", "86725431"]);
  await player.press("Show the goal");
  expect(await save()).toEqual(["slided-3x3-goal.svg", "12345678"]);
});

test("refusals are sentences that go with their cause, and markup in them stays text", async ({ page, player }) => {
  const alert = page.getByRole("alert");
  await player.open(HARDEST);
  await player.type("Mix distance", "32");
  await expect(alert).toHaveText(/^That distance cannot be used: .*31 moves.*\.$/);
  await page.getByLabel("Mix distance").fill("3");
  await expect(alert).toBeHidden();

  await player.type("Width", "101");
  await expect(alert).toHaveText("That size cannot be used: the page plays sides from 1 to 100.");
  await expect(page.getByLabel("Width")).toHaveValue("3");

  await player.enter("1 2 3/4 <b> 5/6 7 8");
  await expect(alert).toContainText("<b>");
  await expect(alert.locator("*")).toHaveCount(0);
});
