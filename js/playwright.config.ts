import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "test",
  globalSetup: "./test/support/setup.ts",
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // These only end a test that has already gone wrong.
  timeout: 90_000,
  expect: { timeout: 30_000 },
  use: { launchOptions: { executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args: ["--disable-gpu"] } },
});
