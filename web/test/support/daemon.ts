import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

export interface Daemon {
  readonly url: string;
  stop(): Promise<void>;
}

/** Starts the binary that `SLIDED` names on a free loopback port, with no tables on disk. */
export async function startDaemon(...flags: string[]): Promise<Daemon> {
  const binary = process.env.SLIDED;
  if (!binary) throw new Error("Set SLIDED to the path of a slided binary.");
  const tables = await mkdtemp(join(tmpdir(), "slided-page-"));
  const options = ["--listen", "127.0.0.1:0", "--table-dir", tables, "--log-format", "json"];
  if (!flags.includes("--drain-time")) options.push("--drain-time", "0s");
  const child = spawn(binary, ["serve", "--workers", "1", ...options, ...flags], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  await once(child, "spawn");
  const exited = once(child, "close");

  const address = await new Promise<string>((resolve, reject) => {
    const log: string[] = [];
    createInterface(child.stderr).on("line", (line) => {
      log.push(line);
      const found = /"address":"([^"]+)"/.exec(line)?.[1];
      if (found) resolve(found);
    });
    void exited.then(() => reject(new Error(`The daemon stopped:\n${log.join("\n")}`)));
  });

  return {
    url: `${flags.includes("--tls-cert") ? "https" : "http"}://${address}/`,
    async stop() {
      child.kill();
      await exited;
      await rm(tables, { recursive: true, force: true });
    },
  };
}
