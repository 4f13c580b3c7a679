/** The daemon's answers, by way of the schema's JSON and so with none of the package's code. */

import { type DescMethod, fromJson, type JsonValue, toJson } from "@bufbuild/protobuf";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

const transport = createGrpcWebTransport({ baseUrl: process.env.DAEMON ?? "" });

const ENUM_VALUE = /^(?:METRIC|NOTATION|DIRECTION|LAYOUT|VERDICT|TABLE_KIND|TABLE_STATE)_(.*)/;

/** The replies to a request, written as the package's results should be. */
export async function ask(method: DescMethod, request: JsonValue) {
  async function* requests() {
    yield await Promise.resolve(fromJson(method.input, request));
  }
  // On the wire, a call with one reply is a stream too.
  const streaming = { ...method, methodKind: "server_streaming" } as const;
  const { message } = await transport.stream(streaming, undefined, undefined, undefined, requests());
  const replies: Record<string, unknown>[] = [];
  for await (const reply of message) {
    replies.push(plain(toJson(method.output, reply, { alwaysEmitImplicit: true })) as Record<string, unknown>);
  }
  return replies;
}

function plain(json: JsonValue): unknown {
  if (typeof json === "string") return ENUM_VALUE.exec(json)?.[1]?.toLowerCase().replaceAll("_", "-") ?? json;
  if (Array.isArray(json)) return json.map(plain);
  if (typeof json !== "object" || json === null) return json;
  const entries = Object.entries(json).filter(([key]) => key !== "text");
  return Object.fromEntries(entries.map(([key, value]) => property(key, value)));
}

function property(key: string, value: JsonValue): [string, unknown] {
  if (key === "solvability") return ["solvable", value === "SOLVABILITY_SOLVABLE"];
  if (key === "summary") return ["solution", plain(value)];
  if (["elapsed", "maxTime"].includes(key)) return [`${key}Ms`, 1000 * parseFloat(value as string)];
  return [key, ["nodes", "seed", "inversions"].includes(key) ? Number(value) : plain(value)];
}

/** A result with only the types of the values that differ from run to run. */
export function steady(result: unknown, varying: string[] = []): unknown {
  const keys = ["nodes", "elapsedMs", "cached", ...varying];
  return JSON.parse(JSON.stringify(result, (key, value: unknown) => (keys.includes(key) ? typeof value : value)));
}
