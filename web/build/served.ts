/** Writes the four files that the daemon embeds. With `--check`, fails if they differ instead. */

import { readFileSync, writeFileSync } from "node:fs";
import { bundle } from "./bundle";
import { notices } from "./notices";

const script = await bundle("src/served.ts");
const style = await bundle("src/app.css");

const files = {
  "index.html": readFileSync("src/index.html", "utf8"),
  "app.js": script.text,
  "app.css": style.text,
  "licenses.txt": notices(script.embedded),
};

for (const [name, text] of Object.entries(files)) {
  const path = `dist/${name}`;
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`web/${path} is stale: run \`npm run build\` in web/ and commit the result.`);
    process.exitCode = 1;
  }
}
