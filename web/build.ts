/** Writes the four files that the daemon embeds. With `--check`, fails if they differ instead. */

import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { notices } from "./notices";

const { outputFiles, metafile } = await build({
  entryPoints: [{ in: "src/served.ts", out: "app" }, "src/app.css"],
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  minify: true,
  legalComments: "none",
  metafile: true,
  write: false,
});

const embedded = Object.values(metafile.outputs)
  .flatMap(({ inputs }) => Object.entries(inputs))
  .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
  .map(([path]) => path);

const files = new Map([
  ...outputFiles.map(({ path, text }) => [basename(path), text] as const),
  ["index.html", readFileSync("src/index.html", "utf8")],
  ["licenses.txt", notices(embedded)],
]);

for (const [name, text] of files) {
  const path = `dist/${name}`;
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`web/${path} is stale: run \`npm run build\` in web/ and commit the result.`);
    process.exitCode = 1;
  }
}
