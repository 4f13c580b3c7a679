/** From a caller's values to request messages. The service judges what they say, and this only whether they can be sent. */

import {
  create,
  type DescEnum,
  type DescField,
  type DescMessage,
  type EnumShape,
  mergeFromBinary,
  type MessageInitShape,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import { encodedReplies } from "./connection.js";
import * as expect from "./expect.js";
import {
  type Board,
  BoardSchema,
  type Goal,
  GoalSchema,
  GroupingSchema,
  LayoutSchema,
} from "./generated/schema/slided/v1/puzzle_pb.js";
import { ScrambleResponseSchema } from "./generated/schema/slided/v1/solver_pb.js";
import { holdsMoves, propertyName, words } from "./names.js";

type Values = Record<string, unknown>;

/** A call's parameters, beside the fields of its request. */
export interface Parameters {
  /** The fields that are no options, since the call takes them in their places or sets them itself. */
  fixed?: Values;
  /** The fields that the call does not offer. */
  without?: string[];
  /** The options that are no fields, other than `signal`. */
  extra?: string[];
}

const SAFE_INTEGER = { least: Number.MIN_SAFE_INTEGER, most: Number.MAX_SAFE_INTEGER };
const POSITIVE = { least: 1, most: expect.INT32.most };
/** In these fields 0 cannot be sent, because it stands for the default. */
const POSITIVE_FIELDS = ["width", "height", "count", "limit", "tile_size"];

/** The request of a call. Its values are copied at once, so the caller may go on to change them. */
export async function request<Schema extends DescMessage>(
  schema: Schema,
  options: { signal?: AbortSignal },
  { fixed = {}, without = [], extra = [] }: Parameters = {},
): Promise<MessageShape<Schema>> {
  const offered = schema.fields.map(propertyName).filter((name) => !(name in fixed || without.includes(name)));
  const given = expect.record("options", options, [...offered, ...extra, "signal"]);
  expect.signal(given.signal);
  const fields: Values = {};
  for (const field of schema.fields) {
    const name = propertyName(field);
    if (name in fixed) fields[field.localName] = fieldOf(field, name, fixed[name]);
    else if (given[name] !== undefined) fields[field.localName] = fieldOf(field, name, given[name]);
  }
  if (fields.goal) await readGroups(fields.goal as Goal, given.goal, options.signal);
  return create(schema, fields as MessageInitShape<Schema>);
}

function fieldOf(field: DescField, name: string, value: unknown): unknown {
  if (field.message?.name === "Board") return boardOf(name, value);
  if (field.message?.name === "Goal") return goalOf(name, value);
  if (field.message?.name === "Duration") return durationOf(expect.milliseconds(name, value));
  if (field.fieldKind === "enum") return choiceOf(field.enum, name, value);
  switch (field.fieldKind === "scalar" && field.scalar) {
    case ScalarType.STRING:
      return holdsMoves(field) ? movesOf(name, value) : expect.string(name, value);
    case ScalarType.BOOL:
      return expect.boolean(name, value);
    case ScalarType.INT32:
      return expect.integer(name, value, POSITIVE_FIELDS.includes(field.name) ? POSITIVE : expect.INT32);
    case ScalarType.INT64:
      return BigInt(expect.integer(name, value, SAFE_INTEGER));
    default:
      throw new Error(`the package does not carry the type of ${name}`);
  }
}

function durationOf(milliseconds: number): { seconds: bigint; nanos: number } {
  return { seconds: BigInt(Math.floor(milliseconds / 1000)), nanos: Math.floor((milliseconds % 1000) * 1e6) };
}

function choiceOf<Schema extends DescEnum>(type: Schema, name: string, value: unknown): EnumShape<Schema> {
  const choices = words(type);
  for (const [number, word] of choices) {
    if (word === value) return number as EnumShape<Schema>;
  }
  const refuse = typeof value === "string" ? expect.outOfRange : expect.wrongType;
  throw refuse(name, value, `one of ${[...choices.values()].join(", ")}`);
}

export function boardOf(name: string, value: unknown): Board {
  if (typeof value === "string") return create(BoardSchema, { text: value });
  if (expect.isArray(value)) return create(BoardSchema, gridOf(name, value));
  if (!expect.isRecord(value)) throw expect.wrongType(name, value, "text, an array or { width, height, tiles }");
  // A scramble stands for its board. Any other object may have a goal or a metric, which would be lost.
  if ("board" in value && "seed" in value) {
    const scramble = expect.record(name, value, ScrambleResponseSchema.fields.map(propertyName));
    return boardOf(`${name}.board`, scramble.board);
  }
  const { width, height, tiles } = expect.record(name, value, ["width", "height", "tiles"]);
  return create(BoardSchema, {
    width: expect.integer(`${name}.width`, width, POSITIVE),
    height: expect.integer(`${name}.height`, height, POSITIVE),
    tiles: Array.from(expect.integers(`${name}.tiles`, tiles)),
  });
}

/** The numbers of a flat array or of an array of rows, and for rows their size. */
function gridOf(name: string, value: unknown): { tiles: number[]; width?: number; height?: number } {
  if (!Array.isArray(value) || !expect.isArray(value[0])) return { tiles: Array.from(expect.integers(name, value)) };
  const width = value[0].length;
  const rows = Array.from(value, (item: unknown, index) => {
    const row = expect.integers(`${name}[${index}]`, item);
    if (row.length === width) return Array.from(row);
    throw new RangeError(`${name}[${index}] has ${row.length} cells, but the first row has ${width}`);
  });
  return { tiles: rows.flat(), width, height: rows.length };
}

/** Groups that are text are left to `readGroups`. */
export function goalOf(name: string, value: unknown): Goal {
  if (!expect.isRecord(value) || "tiles" in value) return create(GoalSchema, { kind: arrangementOf(name, value) });
  const { board, groups, grouping } = expect.record(name, value, ["board", "groups", "grouping"]);
  const goal = create(GoalSchema);
  if (groups !== undefined && grouping !== undefined) throw new TypeError(`${name} takes groups or grouping, not both`);
  if (board !== undefined) goal.kind = arrangementOf(`${name}.board`, board);
  if (grouping !== undefined) goal.grouping = choiceOf(GroupingSchema, `${name}.grouping`, grouping);
  if (groups !== undefined && typeof groups !== "string") {
    goal.groups = gridOf(`${name}.groups`, groups).tiles;
    if (goal.groups.length === 0) throw new RangeError(`${name}.groups is empty`);
  }
  return goal;
}

function arrangementOf(name: string, value: unknown): Goal["kind"] {
  const isName = typeof value === "string" && /^[a-z_-]+$/i.test(value);
  return isName
    ? { case: "layout", value: choiceOf(LayoutSchema, name, value) }
    : { case: "board", value: boardOf(name, value) };
}

/** Completes a goal that `goalOf` made from `value`, if its groups are text. Only the engine reads that. */
export async function readGroups(goal: Goal, value: unknown, signal?: AbortSignal): Promise<void> {
  if (!expect.isRecord(value) || typeof value.groups !== "string") return;
  for await (const reply of encodedReplies("ReadGroups", [new TextEncoder().encode(value.groups)], signal)) {
    mergeFromBinary(GoalSchema, goal, reply);
  }
}

export function movesOf(name: string, value: unknown): string {
  if (!expect.isArray(value)) return moveOf(name, value, "text, a Move or an array");
  const items = Array.from(value, (item, index) =>
    typeof item === "number"
      ? expect.integer(`${name}[${index}]`, item)
      : moveOf(`${name}[${index}]`, item, "text, a tile's number or a Move"),
  );
  return items.join(" ");
}

function moveOf(name: string, value: unknown, wanted: string): string {
  if (typeof value === "string") return value;
  if (!expect.isRecord(value) || !("tile" in value)) throw expect.wrongType(name, value, wanted);
  // A move that says what moves means the same in every notation.
  const tile = expect.integer(`${name}.tile`, value.tile);
  return `tile ${tile} ${expect.string(`${name}.tileDirection`, value.tileDirection)}`;
}
