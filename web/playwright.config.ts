import { defineConfig } from "@playwright/test";
import { onPath } from "./test/support/programs";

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
      executablePath: process.env.CHROMIUM ?? onPath("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
