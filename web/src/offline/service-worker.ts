/**
 * Keeps a copy of the static page, for when its server cannot be reached.
 *
 * The server is always asked first. So a new deploy shows at the next load, and so does another site that has taken
 * over the folder. Every other address, and every other cache of the origin, is left alone.
 */

declare const self: ServiceWorkerGlobalScope;
/** A hash that the page has too. It makes this script differ for each deploy, so that browsers install it again. */
declare const VERSION: string;

/** On a network that has not begun to answer by now, the copy is used. */
const PATIENCE_MS = 3000;

const PAGE = "index.html";
const LICENSES = "licenses.txt";
const FOLDER = new URL(".", self.location.href).href;
const CACHE = `slided ${FOLDER}`;

self.addEventListener("install", (event) => {
  // An open tab has all that it needs, so none has to close first.
  event.waitUntil(
    pageInUse()
      .then(save)
      .then(() => self.skipWaiting()),
  );
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const file = request.mode === "navigate" && request.method === "GET" ? fileAt(request.url) : undefined;
  if (!file) return;
  const copy = caches.match(file, { cacheName: CACHE }).catch(() => undefined);
  event.respondWith(copy.then((copy) => answer(request, copy)));
  // Some apps clear all of their origin's caches.
  event.waitUntil(copy.then((copy) => (copy ? undefined : save(PAGE))));
});

/** Which of the page's files an address names, if any. */
function fileAt(address: string): string | undefined {
  const { origin, pathname } = new URL(address);
  const path = origin + pathname;
  return path === FOLDER ? PAGE : [PAGE, LICENSES].find((file) => path === FOLDER + file);
}

/** Of the page's two addresses, the one that the browser has just loaded needs no second download. */
async function pageInUse(): Promise<string> {
  const tabs = await self.clients.matchAll({ includeUncontrolled: true });
  return tabs.find(({ url }) => fileAt(url) === PAGE)?.url ?? PAGE;
}

/** Fails, and keeps any older copy, unless the server has all of this version. The browser tries again at the next load. */
async function save(address: string): Promise<void> {
  const [page, licenses] = await Promise.all([download(address), download(LICENSES)]);
  if (!(await page.clone().text()).includes(VERSION)) throw new Error("The server has another version of the page.");
  const cache = await caches.open(CACHE);
  await cache.put(LICENSES, licenses);
  await cache.put(PAGE, page);
}

async function download(address: string): Promise<Response> {
  const response = await fetch(address, { cache: "no-cache" });
  if (!response.ok) throw new Error(`The server answers ${response.status} for ${address}.`);
  // Some servers redirect index.html to its folder, and a response that remembers this cannot answer a navigation.
  return new Response(response.body, response);
}

async function answer(request: Request, copy: Response | undefined): Promise<Response> {
  // A browser would otherwise guess for how long its own cache is fresh, and hide a new deploy for that long.
  const fresh = fetch(request, { cache: "no-cache" });
  if (!copy) return fresh;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fresh.catch(() => undefined), late]);
  return response && response.status < 500 ? response : copy;
}
