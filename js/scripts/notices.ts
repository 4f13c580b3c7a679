/** Gathers the licence notices of what the package embeds. */

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rust, TARGET } from "./programs.js";

interface Library {
  name: string;
  version: string;
  license: string;
}

interface Crate extends Library {
  /** Null for the crates of this workspace. */
  source: string | null;
  manifest_path: string;
}

export const RULE = `\n\n${"=".repeat(80)}\n\n`;

const STANDARD_LIBRARY = `Rust's standard library, with its allocator and its mathematics: MIT OR Apache-2.0

Copyright (c) The Rust Project Contributors`;

/** The notices of the crates in the WebAssembly module. Each text stands once, under all the crates that have it. */
export function crateNotices(): string {
  const holders = new Map<string, string[]>();
  for (const crate of linkedCrates()) {
    for (const text of licenceTexts(crate)) {
      holders.set(text, [...(holders.get(text) ?? []), `${crate.name} ${crate.version}: ${crate.license}`]);
    }
  }
  return [STANDARD_LIBRARY, ...[...holders].map(([text, crates]) => `${crates.join("\n")}\n\n${text}`)].join(RULE);
}

/** The notices of the npm packages that have files among `paths`. Those have theirs at the top of each file. */
export function packageNotices(paths: string[]): string[] {
  const folders = new Set(paths.flatMap((path) => /^node_modules\/(@[^/]+\/)?[^/]+\//.exec(path)?.[0] ?? []));
  return [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}package.json`, "utf8")) as Library;
    const headers = paths
      .filter((path) => path.startsWith(folder))
      .flatMap((path) => /^\/\/ Copyright.*\n(\/\/.*\n)*/.exec(readFileSync(path, "utf8"))?.[0] ?? []);
    if (headers.length === 0) throw new Error(`${name} has no licence notice`);
    // A file's first comment may run on from its notice.
    const notices = headers.filter((header) => !headers.some((other) => other !== header && header.startsWith(other)));
    return [`${name} ${version}: ${license}\n`, ...new Set(notices)].join("\n").replace(/^\/\/ ?/gm, "");
  });
}

function linkedCrates(): Crate[] {
  const tree = ["--package=slided-js", `--target=${TARGET}`, "--edges=normal,no-proc-macro", "--prefix=none"];
  const linked = rust("cargo", "tree", "--locked", ...tree).split("\n");
  const metadata = rust("cargo", "metadata", "--locked", "--format-version=1", `--filter-platform=${TARGET}`);
  return (JSON.parse(metadata) as { packages: Crate[] }).packages.filter(
    ({ name, version, source }) => source && linked.includes(`${name} v${version}`),
  );
}

function licenceTexts({ manifest_path }: Crate): string[] {
  const folder = dirname(manifest_path);
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|copyright|notice)/i.test(name));
  if (files.length === 0) return ["It is published with no licence file."];
  return files.sort().map((name) => readFileSync(join(folder, name), "utf8").trimEnd());
}
