/**
 * Compiles the engine, and writes it and the worker's scripts as modules that export text, with the crates' notices.
 *
 * A package that names its files by URL needs help from a bundler, and each gives it differently or not at all. Every
 * bundler and every server handles a module. With gzip, this one is only a hundredth larger than the .wasm file is.
 *
 * $SLIDED_WASM names a .wasm file to take in place of compiling one.
 */

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { crateNotices } from "./notices.js";
import { fail, rust, TARGET } from "./programs.js";

function compile(): string {
  if (!existsSync(rust(process.env.RUSTC ?? "rustc", "--print=target-libdir", `--target=${TARGET}`).trim())) {
    fail(`Rust's standard library for WebAssembly is missing. Install it with \`rustup target add ${TARGET}\`.`);
  }
  rust("cargo", "build", "--locked", "--package=slided-js", `--target=${TARGET}`, "--profile=wasm");
  const workspace = JSON.parse(rust("cargo", "metadata", "--no-deps", "--format-version=1")) as {
    target_directory: string;
  };
  return `${workspace.target_directory}/${TARGET}/wasm/slided_js.wasm`;
}

function embed(name: string, text: string): void {
  mkdirSync("lib/generated", { recursive: true });
  writeFileSync(`lib/generated/${name}.js`, `export default ${JSON.stringify(text)};\n`);
}

embed("wasm", gzipSync(readFileSync(process.env.SLIDED_WASM ?? compile()), { level: 9 }).toString("base64"));

for (const platform of ["browser", "node"] as const) {
  const { outputFiles } = await build({
    entryPoints: [`lib/${platform}/worker.ts`],
    platform,
    target: "es2022",
    bundle: true,
    minify: true,
    write: false,
  });
  embed(`${platform}-worker`, outputFiles.map(({ text }) => text).join(""));
}

writeFileSync("lib/generated/licenses.txt", crateNotices());
