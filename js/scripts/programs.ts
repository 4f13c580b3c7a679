/** Runs the tools of the build. */

import { spawnSync } from "node:child_process";

export const TARGET = "wasm32-unknown-unknown";

export function fail(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** Gives what a program of the Rust toolchain prints. Its messages go to the terminal. */
export function rust(program: string, ...parameters: string[]): string {
  const { error, status, stdout } = spawnSync(program, parameters, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  if (error) fail(`${program} could not be run (${error.message}). The engine is built with Rust 1.94 or later.`);
  if (status !== 0) fail(`${program} ${parameters.join(" ")} failed`);
  return stdout;
}
