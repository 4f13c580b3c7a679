/** The package as it is installed, and programs that use it. */

import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type * as Slided from "slided";

export const project = process.env.PROJECT ?? "";
export const slided = (await import(pathToFileURL(join(project, "installed.js")).href)) as typeof Slided;

/** Runs a module in a process of its own, and gives what it prints. It must exit by itself. */
export async function run(source: string, env: Record<string, string> = {}) {
  const options = { cwd: project, env: { PATH: process.env.PATH, ...env } };
  const { stdout } = await promisify(execFile)(process.execPath, ["--input-type=module", "--eval", source], options);
  return stdout.trim();
}
