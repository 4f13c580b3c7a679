import { defineConfig } from "@playwright/test";
import { launchOptions } from "./test/support/chromium";
import type { Options } from "./test/support/fixtures";

/** These test storage, history and gestures, whose code is the same in both builds, and use only calls that others test. */
const SAME_IN_BOTH = ["history", "released", "screens", "tabs"].map((name) => `**/test/${name}.spec.ts`);

export default defineConfig<object, Options>({
  testDir: "test",
  // The tests directly in test/ run against both builds of the page, unless they are named here.
  projects: [
    { name: "daemon", testIgnore: "**/test/static/*", use: { build: "served" } },
    { name: "static", testIgnore: ["**/test/daemon/*", ...SAME_IN_BOTH], use: { build: "static" } },
  ],
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // These only end a test that has already gone wrong.
  timeout: 45_000,
  expect: { timeout: 20_000 },
  use: {
    // Solutions then wait for Play, so a test decides when the board moves.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions,
  },
});
