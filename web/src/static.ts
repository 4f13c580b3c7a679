/** The entry point of the static page, which has the engine in it. */

import { start } from "./app";
import { inBrowser } from "./service/in-browser";

document.getElementById("loading")?.remove();
start(inBrowser);

// Browsers keep service workers from files and from plain HTTP. The page then lacks only its copy for offline use.
if ("serviceWorker" in navigator) {
  navigator.serviceWorker.register("slided-offline.js").catch((error: unknown) => {
    console.warn("The page is not kept for offline use.", error);
  });
}
