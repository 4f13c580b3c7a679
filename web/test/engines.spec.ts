import { writeFile } from "node:fs/promises";
import { By, Key } from "selenium-webdriver";
import { HARDEST, HARDEST_BOARD, solved } from "./support/boards";
import { test } from "./support/fixtures";
import { onPath } from "./support/programs";
import { ENGINES, helpers, withBrowser } from "./support/webdriver";

for (const [name, engine] of Object.entries(ENGINES)) {
  test(`a game is played, restored, solved and reviewed in ${name}`, async ({ site }, info) => {
    test.skip(!engine.needs.every(onPath), `It needs ${engine.needs.join(" and ")}.`);
    test.skip(Boolean(process.env.FRESH_BUNDLE), "It is given only the embedded page.");
    test.slow();

    const obstacle = await withBrowser(engine, async (browser) => {
      const { evaluate, expectText, keys } = helpers(browser);
      const expectLabel = (label: string) => evaluate(`document.getElementById("board")?.ariaLabel`).toContain(label);
      const expectBoard = (board: string) => expectLabel(board.replaceAll("/", "; "));

      await browser.get(`${site}#board=123/x56/478`);
      await expectBoard("1 2 3/0 5 6/4 7 8");
      await keys(Key.ARROW_DOWN, Key.ARROW_UP);
      await browser.findElement(By.id("board")).click();
      await expectBoard("1 2 3/5 0 6/4 7 8");

      await browser.navigate().refresh();
      await expectText("count", "3 moves");
      await keys("e");
      await browser.findElement(By.css("textarea")).clear();
      await browser.findElement(By.css("textarea")).sendKeys(HARDEST_BOARD);
      await browser.findElement(By.css("dialog .primary")).click();
      await expectBoard(HARDEST_BOARD);
      await browser.navigate().back();
      await expectText("count", "3 moves");

      await keys("s");
      await expectText("status", "Next: slide tile 5 right");
      await keys("p");
      await expectText("status", "Solved!");
      await keys("w");
      await expectText("judgement", "You made 2 mistakes. The goal is 4 moves away after move 3.");
      await writeFile(info.outputPath("review.png"), await browser.takeScreenshot(), "base64");

      // The tiles in the middle of a solved board are green.
      await browser.get(site + solved(100));
      await expectLabel("100 by 100");
      await keys("f");
      const canvas = `document.querySelector("#board canvas")`;
      const pixel = `${canvas}.getContext("2d").getImageData(${canvas}.width / 2, ${canvas}.height / 2, 1, 1).data`;
      await evaluate(`${pixel}[1] - Math.max(${pixel}[0], ${pixel}[2])`).toBeGreaterThan(30);
      await writeFile(info.outputPath("large.png"), await browser.takeScreenshot(), "base64");
    });
    test.skip(obstacle !== undefined, `${name} does not start here. ${obstacle ?? ""}`);
  });
}

// Playwright makes each of its tabs seem to be in front, so only here is one really hidden.
test("a tab that is hidden saves its game at once, and has it still when it is shown again", async ({ site }) => {
  const engine = ENGINES.Firefox;
  test.skip(!engine.needs.every(onPath), `It needs ${engine.needs.join(" and ")}.`);
  test.skip(Boolean(process.env.FRESH_BUNDLE), "It is given only the embedded page.");
  test.slow();

  const obstacle = await withBrowser(engine, async (browser) => {
    const { evaluate, expectText, keys } = helpers(browser);
    await browser.get(site + HARDEST);
    await keys(Key.ARROW_DOWN, "s");
    await expectText("place", "1 of 31");
    // With no timers, nothing but being hidden can save the next moves.
    await browser.executeScript(`
      window.setTimeout = () => 0;
      window.seen = [];
      document.addEventListener("visibilitychange", () => seen.push(document.visibilityState));`);
    await keys("..");

    const first = await browser.getWindowHandle();
    await browser.switchTo().newWindow("tab");
    await browser.get(site);
    await expectText("place", "3 of 31");
    await expectText("detail", "30 moves after move 1, proven optimal");
    await keys("m");
    await expectText("place", "0 of 0");

    await browser.switchTo().window(first);
    await evaluate("window.seen").toEqual(["hidden", "visible"]);
    await expectText("place", "3 of 31");
  });
  test.skip(obstacle !== undefined, `Firefox does not start here. ${obstacle ?? ""}`);
});
