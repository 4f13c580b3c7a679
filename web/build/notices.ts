/** Gathers the licence notices of the libraries in the bundle. */

import { existsSync, readFileSync } from "node:fs";

interface Manifest {
  version: string;
  license: string;
}

const RULE = "=".repeat(80);

/** The text of licenses.txt, for a bundle made from the files at `paths`, and any `others` that it needs. */
export function notices(paths: readonly string[], ...others: string[]): string {
  const names = new Set(paths.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  const sections = [
    "The slided page is under MIT OR Apache-2.0. It embeds the libraries below.",
    ...[...names].sort().map((name) => notice(name, paths)),
    ...others,
    read("../LICENSE-APACHE"),
  ];
  return `${sections.join(`\n\n${RULE}\n\n`)}\n`;
}

/** Some packages have no licence file, and carry their notices at the top of each source file. */
function notice(name: string, paths: readonly string[]): string {
  const root = `node_modules/${name}/`;
  const { version, license } = JSON.parse(read(`${root}package.json`)) as Manifest;
  const texts = existsSync(`${root}LICENSE`)
    ? [read(`${root}LICENSE`)]
    : paths.filter((path) => path.startsWith(root)).flatMap(copyrightHeader);
  if (texts.length === 0) throw new Error(`${name} has no licence notice`);
  return [`${name} ${version}: ${license}`, ...[...new Set(texts)].sort()].join("\n\n");
}

function copyrightHeader(path: string): string[] {
  const header = /^\/\/ Copyright.*\n(?:\/\/.*\n)*/.exec(read(path))?.[0];
  return header ? [header.replace(/^\/\/ ?/gm, "").trimEnd()] : [];
}

function read(path: string): string {
  return readFileSync(path, "utf8").trimEnd();
}
