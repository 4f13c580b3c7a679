/**
 * The worker's side: it runs the WebAssembly module, whose exports and imports js/src defines.
 *
 * The module has no threads. It works for a millisecond or two at a time, and between those turns the worker reads its
 * messages, which is how a call begins or is cancelled while another runs.
 */

import { type Command, crashed, type Notice, notStarted, pack, type Status } from "./protocol.js";

/** What differs between a browser's worker and Node's. */
export interface Platform {
  send(notices: Notice[]): void;
  /** Runs a task as soon as waiting messages have been read. A timer would wait for some milliseconds. */
  defer(task: () => void): void;
  /** Undoes base64 and gzip. */
  inflate(text: string): BufferSource | Promise<BufferSource>;
}

interface Exports {
  memory: WebAssembly.Memory;
  argument(length: number): number;
  start(id: number, timeoutMs: number): void;
  cancel(id: number): void;
  run(): number;
}

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class Host {
  readonly #platform: Platform;
  #module?: Exports;
  #commands: Command[] = [];
  /** What has yet to be sent: the replies of each call, and what follows them. */
  #replies = new Map<number, Uint8Array[]>();
  #notices: Notice[] = [];
  #isDeferred = false;
  #timer?: ReturnType<typeof setTimeout>;
  #panic?: string;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  receive(command: Command): void {
    if (command.kind === "load") {
      this.#load(command.wasm).catch((cause: unknown) => this.#die(notStarted(cause)));
    } else {
      this.#commands.push(command);
      this.#wake();
    }
  }

  async #load(wasm: string): Promise<void> {
    const text = (address: number, length: number) => decoder.decode(this.#view(address, length));
    const host = {
      now: () => performance.now(),
      random: () => Math.random(),
      reply: (id: number, address: number, length: number) => {
        const replies = this.#replies.get(id) ?? [];
        replies.push(this.#view(address, length).slice());
        this.#replies.set(id, replies);
      },
      end: (id: number, address: number, length: number) => {
        const status = length > 0 ? (JSON.parse(text(address, length)) as Status) : undefined;
        this.#notices.push({ kind: "end", id, status });
      },
      panicked: (address: number, length: number) => {
        this.#panic = text(address, length);
      },
    };
    const { instance } = await WebAssembly.instantiate(await this.#platform.inflate(wasm), { host });
    this.#module = instance.exports as unknown as Exports;
    this.#wake();
  }

  /** The memory may have grown since the last view, which is then empty. */
  #view(address: number, length: number): Uint8Array {
    if (!this.#module) throw new Error("the module is not loaded");
    return new Uint8Array(this.#module.memory.buffer, address, length);
  }

  #wake(): void {
    if (this.#isDeferred) return;
    this.#isDeferred = true;
    clearTimeout(this.#timer);
    this.#platform.defer(() => {
      this.#isDeferred = false;
      try {
        if (this.#module) this.#takeTurn(this.#module);
      } catch (trap) {
        this.#die(crashed(this.#panic ?? trap));
      }
    });
  }

  #takeTurn(module: Exports): void {
    for (const command of this.#commands.splice(0)) {
      if (command.kind === "start") {
        for (const bytes of [encoder.encode(command.method), ...command.requests]) {
          this.#view(module.argument(bytes.length), bytes.length).set(bytes);
        }
        module.start(command.id, command.timeoutMs);
      } else if (command.kind === "cancel") {
        module.cancel(command.id);
      }
    }
    const delayMs = module.run();
    this.#flush();
    if (delayMs === 0) this.#wake();
    else if (delayMs < Infinity) this.#timer = setTimeout(() => this.#wake(), Math.min(delayMs, LONGEST_TIMER_MS));
  }

  #flush(): void {
    const replies = [...this.#replies].map(([id, each]): Notice => ({ kind: "replies", id, replies: pack(each) }));
    this.#replies.clear();
    const notices = [...replies, ...this.#notices.splice(0)];
    if (notices.length > 0) this.#platform.send(notices);
  }

  /** After a trap the module's state cannot be trusted, so it never runs again. */
  #die(status: Status): void {
    this.#module = undefined;
    this.#notices.push({ kind: "died", status });
    this.#flush();
  }
}
