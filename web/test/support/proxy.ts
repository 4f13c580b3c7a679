import { once } from "node:events";
import { createServer, request, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

const PREFIX = "/games/slided/";

/** What happens to calls: they pass, wait to be passed, lose their connection, or find no daemon behind the proxy. */
export type Mode = "clear" | "hung" | "cut" | "bad gateway";

/** A reverse proxy on loopback that serves a daemon under a path, rewrites Host, and fails on demand. */
export class Proxy {
  readonly #server = createServer((call, reply) => this.#handle(call, reply));
  #mode: Mode = "clear";
  readonly #held: (() => void)[] = [];

  private constructor(private readonly daemon: string) {}

  static async start(daemon: string): Promise<Proxy> {
    const proxy = new Proxy(daemon);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${PREFIX}`;
  }

  set(mode: Mode): void {
    this.#mode = mode;
    if (mode === "cut") this.#server.closeAllConnections();
    if (mode === "clear") for (const pass of this.#held.splice(0)) pass();
  }

  stop(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  #handle(call: IncomingMessage, reply: ServerResponse): void {
    if (!call.url?.startsWith(PREFIX)) reply.writeHead(404).end();
    else if (call.method === "GET" || this.#mode === "clear") this.#pass(call, reply);
    else if (this.#mode === "hung") this.#held.push(() => this.#pass(call, reply));
    else if (this.#mode === "cut") reply.destroy();
    else reply.writeHead(502).end();
  }

  #pass(call: IncomingMessage, reply: ServerResponse): void {
    if (reply.destroyed) return;
    const target = new URL(`./${call.url?.slice(PREFIX.length) ?? ""}`, this.daemon);
    const onward = request(target, { method: call.method, headers: { ...call.headers, host: target.host } });
    onward.on("response", (answer) => answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers)));
    onward.on("error", () => reply.destroy());
    reply.on("close", () => onward.destroy());
    call.pipe(onward);
  }
}
