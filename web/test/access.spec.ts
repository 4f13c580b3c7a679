import { writeFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { HARDEST, Player, test } from "./fixtures";

test("the page is served under a policy that allows nothing from elsewhere", async ({ page, daemon }) => {
  const response = await page.goto(daemon.url);
  expect(response?.headers()["content-security-policy"]).toContain("default-src 'none'");
  await page.getByRole("link", { name: "Licences" }).click();
  await expect(page.locator("body")).toContainText("@connectrpc/connect-web");
});

for (const [call, fragment] of Object.entries({ unary: HARDEST, streaming: "" })) {
  test(`a refused ${call} call asks for a token until it is right`, async ({ page, serve }, info) => {
    const tokens = info.outputPath("tokens");
    await writeFile(tokens, "sesame\n");
    const { url } = await serve("--token-file", tokens);
    const player = new Player(page, url);

    await page.goto(url + fragment);
    await giveToken(page, "barley");
    await expect(page.getByRole("alert")).toHaveText("The daemon refused that token.");
    await giveToken(page, "sesame");
    await player.settle();
    await expect(player.button("Solve")).toBeEnabled();

    await page.reload();
    await player.press("Hint");
    await expect(page.locator("#status")).toContainText("moves to go");
    expect(page.url()).not.toContain("sesame");
  });
}

test("a daemon that has gone is reported", async ({ page, serve }) => {
  const daemon = await serve();
  const player = new Player(page, daemon.url);
  await player.open(HARDEST);
  await daemon.stop();
  await player.press("Solve");
  await expect(page.getByRole("alert")).toContainText("The daemon cannot be reached.");
  await expect(player.button("Solve")).toBeEnabled();
});

async function giveToken(page: Page, token: string): Promise<void> {
  const field = page.getByLabel("Token, kept until");
  await field.fill(token);
  await field.press("Enter");
}
