/** The service's calls on encoded messages, in a worker that the first call starts. */

import { nextTask, startIdleTimer, startThread } from "#thread";
import { onAbort } from "./abort.js";
import {
  Code,
  type Command,
  type Notice,
  notStarted,
  type Packed,
  type Status,
  type Thread,
  unpack,
} from "./protocol.js";

/** The memory of a WebAssembly module never shrinks, so an engine that has had no call for this long is ended. */
const IDLE_MS = 5 * 60_000;

/** The engine refuses work beyond 256 searches. So that `Promise.all` takes any number, calls beyond this many wait. */
const MAX_CALLS = 100;

/** The requests of one call, together. Far more would not fit in the module's memory. */
const MAX_REQUEST_MB = 64;

/** How long a stream of replies may hold the caller's thread before other tasks get a turn. */
const BUSY_MS = 8;

/** A call ended with a gRPC status that is not OK. */
export class Failure extends Error implements Status {
  override readonly name = "Failure";
  readonly code: number;
  readonly reason: string;
  readonly facts: Record<string, string>;

  constructor({ code, reason, message, facts }: Status) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.facts = facts;
  }
}

export interface CallOptions {
  /** Acts as a gRPC deadline. It counts from when the engine takes the call up. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/**
 * Makes the call that the schema names `method`, and yields its replies. It begins when the first is asked for.
 *
 * It throws a `Failure`, or the reason of an aborted signal. Leaving the loop early cancels it.
 */
export async function* call(
  method: string,
  requests: Uint8Array[],
  { timeoutMs = Infinity, signal }: CallOptions = {},
): AsyncGenerator<Uint8Array, void, undefined> {
  signal?.throwIfAborted();
  if (requests.reduce((bytes, request) => bytes + request.length, 0) > MAX_REQUEST_MB * 2 ** 20) {
    const message = `request: it has more than ${MAX_REQUEST_MB} MiB`;
    throw new Failure({ code: Code.invalidArgument, reason: "INVALID_ARGUMENT", message, facts: {} });
  }
  if (!current?.isAlive) current = new Engine();
  const engine = current;
  const inbox = new Inbox();
  const id = engine.start(method, requests, timeoutMs, inbox);
  const cancel = () => engine.cancel(id);
  const stopListening = signal && onAbort(signal, cancel);
  let busySince = performance.now();
  try {
    for (let replies; (replies = await inbox.take());) {
      for (const reply of unpack(replies)) {
        signal?.throwIfAborted();
        yield reply;
        if (performance.now() - busySince > BUSY_MS) {
          await nextTask();
          busySince = performance.now();
        }
      }
    }
    signal?.throwIfAborted();
    if (inbox.status) throw new Failure(inbox.status);
  } finally {
    stopListening?.();
    cancel();
  }
}

/** What has come for one call, and has not been taken. */
class Inbox {
  status?: Status;
  readonly #replies: Packed[] = [];
  #hasEnded = false;
  #wake?: () => void;

  add(replies: Packed): void {
    this.#replies.push(replies);
    this.#wake?.();
  }

  end(status?: Status): void {
    this.#hasEnded = true;
    this.status = status;
    this.#wake?.();
  }

  /** The next replies, or undefined after the last. */
  async take(): Promise<Packed | undefined> {
    if (this.#replies.length === 0 && !this.#hasEnded) await new Promise<void>((resolve) => (this.#wake = resolve));
    return this.#replies.shift();
  }
}

let current: Engine | undefined;

/** One worker, from its start until it traps or has been idle. */
class Engine {
  isAlive = true;
  readonly #thread: Thread;
  readonly #calls = new Map<number, Inbox>();
  /** Those of the calls that have not been sent, oldest first. */
  readonly #waiting = new Map<number, Command>();
  #lastId = 0;
  #idleTimer?: ReturnType<typeof setTimeout>;

  constructor() {
    try {
      this.#thread = startThread((notices) => notices.forEach((notice) => this.#receive(notice)));
    } catch (cause) {
      throw new Failure(notStarted(cause));
    }
    import("#wasm").then(
      ({ default: wasm }) => this.#send({ kind: "load", wasm }),
      (cause: unknown) => this.#stop(notStarted(cause)),
    );
  }

  start(method: string, requests: Uint8Array[], timeoutMs: number, inbox: Inbox): number {
    // An id comes back from the module as a signed 32-bit number.
    const id = (this.#lastId = (this.#lastId + 1) | 0);
    this.#calls.set(id, inbox);
    this.#waiting.set(id, { kind: "start", id, method, requests, timeoutMs });
    this.#admit();
    clearTimeout(this.#idleTimer);
    this.#thread.keepAlive(true);
    return id;
  }

  cancel(id: number): void {
    if (!this.#calls.has(id)) return;
    this.#send({ kind: "cancel", id });
    this.#end(id);
  }

  #admit(): void {
    for (const [id, command] of this.#waiting) {
      if (this.#calls.size - this.#waiting.size >= MAX_CALLS) break;
      this.#waiting.delete(id);
      this.#send(command);
    }
  }

  #send(command: Command): void {
    if (this.isAlive) this.#thread.send(command);
  }

  #receive(notice: Notice): void {
    if (notice.kind === "replies") this.#calls.get(notice.id)?.add(notice.replies);
    else if (notice.kind === "end") this.#end(notice.id, notice.status);
    else this.#stop(notice.status);
  }

  #end(id: number, status?: Status): void {
    this.#calls.get(id)?.end(status);
    if (!this.#calls.delete(id)) return;
    this.#waiting.delete(id);
    this.#admit();
    if (this.#calls.size === 0) {
      this.#thread.keepAlive(false);
      this.#idleTimer = startIdleTimer(() => this.#stop(), IDLE_MS);
    }
  }

  #stop(status?: Status): void {
    this.isAlive = false;
    for (const id of this.#calls.keys()) this.#end(id, status);
    clearTimeout(this.#idleTimer);
    this.#thread.end();
  }
}
