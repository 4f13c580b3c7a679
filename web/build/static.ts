/**
 * Writes the page that needs no daemon to static/, once js/ has built the engine.
 *
 * The style, the script and the engine are all in index.html. So no cache and no deploy can mix two versions of them,
 * no server can give one the wrong type, and an open tab never needs the server again.
 */

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { bundle } from "./bundle";
import { notices } from "./notices";

const FOLDER = "static";

const script = await bundle("src/static.ts");
const style = await bundle("src/app.css");
const template = readFileSync("src/index.html", "utf8");
const licenses = notices(script.embedded, readFileSync("../js/lib/generated/licenses.txt", "utf8").trimEnd());
const version = hash(template + style.text + script.text + licenses);

/** Nothing runs but the page's own script, and it connects to nothing. The engine's worker is made from a blob. */
const policy = [
  "default-src 'none'",
  `script-src '${hash(script.text)}' 'wasm-unsafe-eval'`,
  `style-src '${hash(style.text)}'`,
  "img-src data:",
  "worker-src 'self' blob:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const page = replaced(template, {
  "<title>": `<meta http-equiv="Content-Security-Policy" content="${policy}" />\n    <title>`,
  '<link rel="stylesheet" href="app.css" />': element("style", style.text),
  '<script type="module" src="app.js"></script>': `<meta name="generator" content="slided ${version}" />`,
  // The script comes last, so that the browser has something to show while it arrives.
  "</body>": `  <p id="loading">Loading…</p>\n    ${element("script", script.text, ' type="module"')}\n  </body>`,
});
const serviceWorker = await bundle("src/offline/service-worker.ts", { VERSION: version });

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER);
writeFileSync(`${FOLDER}/index.html`, page);
writeFileSync(`${FOLDER}/licenses.txt`, licenses);
writeFileSync(`${FOLDER}/slided-offline.js`, serviceWorker.text);
console.log(`The page is in ${resolve(FOLDER)}. Copy its files to any folder of a web server.`);

/** In the form that a Content-Security-Policy takes. */
function hash(text: string): string {
  return `sha256-${createHash("sha256").update(text).digest("base64")}`;
}

/** HTML has no escapes in these elements, so a text that would move their end is refused. */
function element(name: "script" | "style", text: string, attributes = ""): string {
  if (new RegExp(`</${name}|<!--`, "i").test(text)) throw new Error(`the ${name} cannot be put in HTML`);
  return `<${name}${attributes}>${text}</${name}>`;
}

function replaced(html: string, replacements: Record<string, string>): string {
  return Object.entries(replacements).reduce((html, [old, text]) => {
    const parts = html.split(old);
    if (parts.length !== 2) throw new Error(`src/index.html must have ${old} once`);
    return parts.join(text);
  }, html);
}
