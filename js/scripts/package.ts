/** Writes what `npm pack` takes: a bundle for browsers and one for Node, the engine, the types and the licences. */

import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { generateDtsBundle } from "dts-bundle-generator";
import { build, type Plugin } from "esbuild";
import { packageNotices, RULE } from "./notices.js";

/** Both bundles load the one copy of the engine, and only when it is first needed. */
const engineApart: Plugin = {
  name: "engine-apart",
  setup: (bundler) => bundler.onResolve({ filter: /^#wasm$/ }, () => ({ path: "./wasm.js", external: true })),
};

/** Gives the paths of the files that went into it. */
async function bundle(platform: "browser" | "node", outfile: string): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: ["lib/index.ts"],
    outfile,
    platform,
    bundle: true,
    format: "esm",
    target: "es2022",
    // Node prints the line that threw an uncaught error, and downloads nothing.
    minify: platform === "browser",
    banner: { js: "/*! slided, under MIT OR Apache-2.0. licenses.txt has the notices of what it embeds. */" },
    metafile: true,
    plugins: [engineApart],
  });
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.entries(output.inputs));
  return inputs.filter(([, { bytesInOutput }]) => bytesInOutput > 0).map(([path]) => path);
}

rmSync("dist", { recursive: true, force: true });
const embedded = [...(await bundle("browser", "dist/index.js")), ...(await bundle("node", "dist/node.js"))];
copyFileSync("lib/generated/wasm.js", "dist/wasm.js");

const output = { noBanner: true, exportReferencedTypes: false };
writeFileSync("dist/index.d.ts", generateDtsBundle([{ filePath: "lib/index.ts", output }]).join(""));

for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../${name}`, name);
const notices = [
  "slided is under MIT OR Apache-2.0. It embeds the libraries below.",
  ...packageNotices(embedded),
  readFileSync("lib/generated/licenses.txt", "utf8"),
  readFileSync("LICENSE-APACHE", "utf8"),
];
writeFileSync("dist/licenses.txt", notices.join(RULE));
