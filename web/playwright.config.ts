import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

export default defineConfig({
  testDir: "test",
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // These only end a test that has already gone wrong.
  timeout: 45_000,
  expect: { timeout: 20_000 },
  use: {
    // Solutions then wait for Play, so a test decides when the board moves.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath.find((path) => existsSync(path)),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
