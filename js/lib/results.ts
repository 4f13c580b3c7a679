/** From reply messages to plain objects. */

import type { DescField, DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { Duration } from "@bufbuild/protobuf/wkt";
import type { Board } from "./generated/schema/slided/v1/puzzle_pb.js";
import type { Results } from "./generated/types/by-name.js";
import { propertyName, words } from "./names.js";

type Reader = (value: unknown) => unknown;

/** The type of the result that a message stands for. */
export type Result<Schema extends DescMessage> = Results[MessageShape<Schema>["$typeName"] & keyof Results];

const readers = new Map<DescMessage, Reader>();

/** A field that the message lacks is no property of the result. */
export function result<Schema extends DescMessage>(schema: Schema, message: MessageShape<Schema>): Result<Schema> {
  return messageReader(schema)(message) as Result<Schema>;
}

export function milliseconds({ seconds, nanos }: Duration): number {
  return Number(seconds) * 1000 + nanos / 1e6;
}

function messageReader(schema: DescMessage): Reader {
  if (schema.name === "Duration") return (time) => milliseconds(time as Duration);
  if (schema.name === "Board") return (board) => withoutText(board as Board);
  const known = readers.get(schema);
  if (known) return known;
  const fields = schema.fields.map((field) => [field.localName, propertyName(field), fieldReader(field)] as const);
  const reader: Reader = (message) => {
    const properties: Record<string, unknown> = {};
    for (const [key, name, read] of fields) {
      const value = (message as Record<string, unknown>)[key];
      if (value !== undefined) properties[name] = read(value);
    }
    return properties;
  };
  readers.set(schema, reader);
  return reader;
}

function withoutText({ width, height, tiles }: Board): Results["slided.v1.Board"] {
  return { width, height, tiles };
}

function fieldReader(field: DescField): Reader {
  const read = itemReader(field);
  return field.fieldKind === "list" ? (items) => (items as unknown[]).map(read) : read;
}

function itemReader(field: DescField): Reader {
  if (field.message) return messageReader(field.message);
  // The 64-bit numbers are counts, which stay far below 2^53, and seeds, which are given or chosen below it.
  if (!field.enum) return (value) => (typeof value === "bigint" ? Number(value) : value);
  const choices = words(field.enum);
  if (field.enum.name === "Solvability") return (number) => choices.get(number as number) === "solvable";
  return (number) => choices.get(number as number);
}
