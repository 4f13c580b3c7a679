import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { HARDEST, HARDEST_BOARD } from "../support/boards";
import { test } from "../support/fixtures";
import { Player } from "../support/player";

test("the page is served under a policy that allows nothing from elsewhere", async ({ page, site }) => {
  const response = await page.goto(site);
  expect(response?.headers()["content-security-policy"]).toContain("default-src 'none'");
  await page.getByRole("link", { name: "Licences" }).click();
  await expect(page.locator("body")).toContainText("@connectrpc/connect-web");
});

test("the page works under a proxy's path and host", async ({ remote: { player } }) => {
  await player.expectSolving();
});

test("a page whose origin is refused says how to allow it", async ({ page, site }) => {
  const player = new Player(page, site);
  await player.open(HARDEST);
  await page.route("**/slided.v1.SolverService/*", async (route) => {
    const headers = { ...route.request().headers(), origin: "http://puzzles.example" };
    await route.fulfill({ response: await route.fetch({ headers }) });
  });
  await player.press("Solve");
  await expect(page.getByRole("alert")).toContainText(`--allow-origin ${new URL(site).origin}`);
});

test.describe("over TLS", () => {
  test.use({ ignoreHTTPSErrors: true });

  test("the page works with the daemon's own certificate", async ({ page, serve }, info) => {
    const [cert, key] = [info.outputPath("cert.pem"), info.outputPath("key.pem")];
    const request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
    const { url } = await serve("--tls-cert", cert, "--tls-key", key);
    await new Player(page, url).expectSolving();
    expect(page.url()).toMatch(/^https:/);
  });
});

test.describe("with tokens", () => {
  let player: Player;

  test.beforeEach(async ({ page, serve }, info) => {
    const tokens = info.outputPath("tokens");
    await writeFile(tokens, "sesame\n");
    player = new Player(page, (await serve("--token-file", tokens)).url);
  });

  for (const [call, fragment] of Object.entries({ unary: HARDEST, streaming: "" })) {
    test(`a refused ${call} call asks for a token until it is right`, async ({ page }) => {
      await page.goto(player.url + fragment);
      await giveToken(page, "barley");
      await expect(page.getByRole("alert")).toHaveText("The daemon refused that token.");
      await giveToken(page, "sesame");
      await player.settle();

      await page.reload();
      await player.press("Hint");
      await player.expectStatus(/moves to go/);
      expect(page.url()).not.toContain("sesame");
    });
  }

  test("closing the dialog leaves the link's board to play", async ({ page }) => {
    await page.goto(player.url + HARDEST);
    await player.press("Close");
    await expect(page.getByRole("alert")).toHaveText("This daemon needs a token.");
    await player.expectBoard(HARDEST_BOARD);
  });

  test("a link that only the daemon can read waits for the token", async ({ page }) => {
    await page.goto(`${player.url}#board=867/254/3x1`);
    await player.press("Close");
    await player.button("Try again").click();
    await giveToken(page, "sesame");
    await player.expectBoard(HARDEST_BOARD);
    await expect(page.getByRole("alert")).toBeHidden();
  });
});

async function giveToken(page: Page, token: string): Promise<void> {
  const field = page.getByLabel("Token, kept until");
  await field.fill(token);
  await field.press("Enter");
}
