import {
  create,
  fromBinary,
  toBinary,
  type DescMessage,
  type DescMethodStreaming,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { call, Failure, type CallOptions } from "../../../js/lib/engine";
import { ErrorInfoSchema } from "../generated/google/rpc/error_info_pb";
import type { Backend } from "./connection";

/** The service's own code as WebAssembly, in the worker of the npm package. It has no tokens. */
export const inBrowser: Backend = {
  outage: "The solver does not run in this browser. Check that WebAssembly is allowed. You can still play.",
  // It is silent only while the browser has frozen the tab, and then goes on.
  losesCalls: false,
  connect: () => transport,
};

const transport: Transport = {
  async unary(method, signal, timeoutMs, _header, input) {
    const [message] = await all(replies(method, [input], { signal, timeoutMs }));
    if (!message) throw new ConnectError(`${method.name} gave no reply`, Code.Internal);
    return { stream: false, service: method.parent, method, message, header: new Headers(), trailer: new Headers() };
  },

  async stream(method, signal, timeoutMs, _header, input) {
    const message = replies(method, await all(input), { signal, timeoutMs });
    return { stream: true, service: method.parent, method, message, header: new Headers(), trailer: new Headers() };
  },
};

async function* replies<I extends DescMessage, O extends DescMessage>(
  { name, input, output }: DescMethodUnary<I, O> | DescMethodStreaming<I, O>,
  requests: MessageInitShape<I>[],
  options: CallOptions,
): AsyncGenerator<MessageShape<O>> {
  const encoded = requests.map((request) => toBinary(input, create(input, request)));
  try {
    for await (const reply of call(name, encoded, options)) yield fromBinary(output, reply);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const info = { desc: ErrorInfoSchema, value: { metadata: error.facts } };
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Both are gRPC's codes.
    throw new ConnectError(error.message, error.code, undefined, [info]);
  }
}

async function all<T>(stream: AsyncIterable<T>): Promise<T[]> {
  const items: T[] = [];
  for await (const item of stream) items.push(item);
  return items;
}
