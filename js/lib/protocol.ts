/** What passes between the caller's thread and the worker. */

/** To the worker. The first is "load", with the WebAssembly module gzipped and in base64. */
export type Command =
  | { kind: "load"; wasm: string }
  | { kind: "start"; id: number; method: string; requests: Uint8Array[]; timeoutMs: number }
  | { kind: "cancel"; id: number };

/** From the worker, which sends several in one message. "died" is its last. */
export type Notice =
  | { kind: "replies"; id: number; replies: Packed }
  | { kind: "end"; id: number; status?: Status }
  | { kind: "died"; status: Status };

/** Messages one after another in one buffer. To pass a buffer between threads takes as long as to decode a message. */
export interface Packed {
  bytes: Uint8Array;
  lengths: number[];
}

export function pack(messages: Uint8Array[]): Packed {
  const lengths = messages.map(({ length }) => length);
  const bytes = new Uint8Array(lengths.reduce((sum, length) => sum + length, 0));
  let start = 0;
  for (const message of messages) {
    bytes.set(message, start);
    start += message.length;
  }
  return { bytes, lengths };
}

/** Each message has a buffer of its own. */
export function* unpack({ bytes, lengths }: Packed): Generator<Uint8Array> {
  let start = 0;
  for (const length of lengths) {
    yield bytes.slice(start, start + length);
    start += length;
  }
}

/** A gRPC status that is not OK, with the reason and the metadata of its ErrorInfo. */
export interface Status {
  code: number;
  reason: string;
  message: string;
  facts: Record<string, string>;
}

/** The gRPC codes that the package tells apart. */
export const Code = {
  invalidArgument: 3,
  deadlineExceeded: 4,
  resourceExhausted: 8,
  failedPrecondition: 9,
  internal: 13,
  unavailable: 14,
} as const;

export function notStarted(cause: unknown): Status {
  const message = `the engine did not start: ${String(cause)}`;
  return { code: Code.unavailable, reason: "UNAVAILABLE", message, facts: {} };
}

export function crashed(cause: unknown): Status {
  return { code: Code.internal, reason: "INTERNAL", message: `the engine failed: ${String(cause)}`, facts: {} };
}

/** The worker, as the caller's thread holds it. */
export interface Thread {
  send(command: Command): void;
  /** Sets whether it keeps the process from exiting. */
  keepAlive(isNeeded: boolean): void;
  end(): void;
}
