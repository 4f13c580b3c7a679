import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The path of a program, if it is on `PATH`. */
export function onPath(name: string): string | undefined {
  const paths = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return paths.find((path) => existsSync(path));
}
