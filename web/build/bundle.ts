import { build } from "esbuild";

export interface Bundle {
  readonly text: string;
  /** The source files of which it has something. */
  readonly embedded: readonly string[];
}

/** A script or a style sheet with all that it imports. `constants` gives the values of names that it only declares. */
export async function bundle(entry: string, constants: Record<string, string> = {}): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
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
  return { text: outputFiles.map(({ text }) => text).join(""), embedded };
}
