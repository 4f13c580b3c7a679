import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";

const TYPES: Partial<Record<string, string>> = { ".html": "text/html", ".js": "text/javascript", ".txt": "text/plain" };

/** Texts by their files' names. */
export type Files = Record<string, string>;

/** What happens to requests: they are answered, lose their connection, wait for ever, or get a 503. */
export type Mode = "up" | "cut" | "hung" | "failing";

/** What `npm run static` has built. */
export function staticPage(): Files {
  return Object.fromEntries(readdirSync("static").map((name) => [name, readFileSync(`static/${name}`, "utf8")]));
}

/** A plain web server on loopback. It knows three types of file, and lets browsers cache each for an hour. */
export class Host {
  mode: Mode = "up";
  /** Whether it sends a request for index.html on to its folder, as some hosts do. */
  redirectsIndex = false;
  /** The path of each file that it has sent in full. */
  readonly sent: string[] = [];
  readonly #files = new Map<string, string>();
  readonly #server = createServer((request, reply) => this.#handle(request, reply));

  static async start(): Promise<Host> {
    const host = new Host();
    await once(host.#server.listen(0, "127.0.0.1"), "listening");
    return host;
  }

  /** Puts files in a folder such as "/games/", and gives its URL. */
  deploy(folder: string, files: Files): string {
    for (const [name, text] of Object.entries(files)) this.#files.set(folder + name, text);
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${folder}`;
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #handle(request: IncomingMessage, reply: ServerResponse): void {
    if (this.mode === "up") this.#answer(request, reply);
    else if (this.mode === "cut") reply.destroy();
    else if (this.mode === "failing") reply.writeHead(503).end();
  }

  #answer({ url = "", headers }: IncomingMessage, reply: ServerResponse): void {
    const asked = url.replace(/\?.*/, "");
    const path = asked.replace(/\/$/, "/index.html");
    const text = this.#files.get(path);
    if (text === undefined) return void reply.writeHead(404).end();
    if (this.redirectsIndex && asked.endsWith("/index.html"))
      return void reply.writeHead(308, { location: "./" }).end();

    const etag = `"${createHash("sha256").update(text).digest("hex")}"`;
    if (headers["if-none-match"] === etag) return void reply.writeHead(304).end();
    this.sent.push(path);
    const type = TYPES[extname(path)] ?? "application/octet-stream";
    reply.writeHead(200, { "content-type": type, "cache-control": "max-age=3600", etag }).end(text);
  }
}
