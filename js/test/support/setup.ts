/** Packs the built package, installs it in a project outside the checkout, and starts a daemon to compare it with. */

import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export default async function setUp() {
  const project = mkdtempSync(join(tmpdir(), "slided-js-"));
  const tarball = execFileSync("npm", ["pack", "--silent", "--pack-destination", project], { encoding: "utf8" }).trim();
  writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(join(project, "installed.js"), 'export * from "slided";');
  execFileSync("npm", ["install", "--offline", "--no-audit", "--no-fund", `./${tarball}`], { cwd: project });
  process.env.PROJECT = project;

  const flags = ["--listen", "127.0.0.1:0", "--table-dir", join(project, "tables"), "--log-format", "json"];
  const daemon = spawn(process.env.SLIDED ?? "../target/release/slided", ["serve", ...flags]);
  process.env.DAEMON = await new Promise<string>((resolve, reject) => {
    daemon.on("error", reject).on("exit", () => reject(new Error("the daemon did not start")));
    createInterface(daemon.stderr).on("line", (line) => {
      const address = /"serving".*"address":"([^"]*)"/.exec(line)?.[1];
      if (address) resolve(`http://${address}`);
    });
  });

  return () => {
    daemon.kill("SIGKILL");
    rmSync(project, { recursive: true, maxRetries: 3 });
  };
}
