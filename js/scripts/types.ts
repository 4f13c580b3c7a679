/** A plugin of buf that writes the package's types: each message as the plain object that stands for it. */

import { type DescEnum, type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { createEcmaScriptPlugin, getComments, runNodeJs, type Schema } from "@bufbuild/protoplugin";
import { holdsMoves, propertyName, words } from "../lib/names.js";

/** The results that Python names otherwise than the schema. */
const RENAMED: Record<string, string> = {
  CheckResponse: "Check",
  ConvertMovesResponse: "Conversion",
  GetInfoResponse: "Info",
  HintResponse: "Hint",
  ListSolutionsResponse: "ListedSolution",
  ScrambleResponse: "Scramble",
  Summary: "Solution",
  VerifyResponse: "Verification",
};

/** The parts of proofs, and the messages and enums that the package takes apart. */
const LEFT_OUT = /^(SearchPart|PartResult|TableChecksum|Goal$|Error$|Solvability|(Solve|Render)Response)|Batch/;

/** The messages that replies always have. The schema says so of scalars alone. */
const ALWAYS_SET = new Set([
  ...["CheckResponse.board", "ScrambleResponse.board", "VerifyResponse.board", "HintResponse.summary"],
  ...["GetInfoResponse.limits", "GetInfoResponse.memory", "Limits.max_time", "Summary.elapsed", "Progress.elapsed"],
  ...["Move.from_cell", "Move.to_cell", "Click.cell", "RatedMove.move", "RatedClick.click"],
]);

/** In place of the comments that speak of the wire, or of a daemon. */
const COMMENTS: Record<string, string> = {
  Board: "A board. Its tiles are row by row, and 0 is the blank.",
  "Board.width": "The number of columns.",
  "SolveRequest.time_limit": 'The default is 1 s, or 60 s with the quality "optimal".',
  "SolveRequest.notation": "How the moves are written. By default each letter says where a tile goes.",
  "CheckResponse.solvability": "Whether some moves reach the goal.",
};

function generateTs(schema: Schema): void {
  const isOffered = ({ name }: DescEnum | DescMessage) => !LEFT_OUT.test(name);
  const enums = schema.files.flatMap((file) => file.enums).filter(isOffered);
  const messages = schema.files.flatMap((file) => file.messages).filter(isOffered);
  const requests = messages.filter(isRequest);
  const results = messages.filter((message) => !isRequest(message));
  const comment = commenter(enums);

  const declareEnum = (type: DescEnum) => {
    const choices = [...words(type).values()].map((word) => `"${word}"`);
    return `${comment(type)}\nexport type ${type.name} = ${choices.join(" | ")};`;
  };
  const declareMessage = (message: DescMessage) => {
    const fields = message.fields.filter((field) => pathOf(field) !== "Board.text");
    const members = fields.map(
      (field) => `${comment(field)}\n${propertyName(field)}${isOptional(field) ? "?" : ""}: ${typeOf(field)};`,
    );
    return `${comment(message)}\nexport interface ${nameOf(message)} {\n${members.join("\n")}\n}`;
  };
  const write = (name: string, parts: string[]) => schema.generateFile(name).print(parts.join("\n\n"));

  write("results.ts", [...enums.map(declareEnum), ...results.map(declareMessage)]);
  write("requests.ts", [
    `import type { BoardLike, GoalLike, Moves } from "../../values.js";`,
    `import type { Metric, Notation, Quality } from "./results.js";`,
    ...requests.map(declareMessage),
  ]);
  write("by-name.ts", [
    `import type * as results from "./results.js";`,
    `export interface Results {`,
    ...results.map((message) => `"${message.typeName}": results.${nameOf(message)};`),
    `}`,
  ]);
}

function isRequest({ name }: DescMessage): boolean {
  return name.endsWith("Request");
}

function nameOf({ name }: DescMessage): string {
  return RENAMED[name] ?? name;
}

function pathOf({ parent, name }: DescField): string {
  return `${parent.name}.${name}`;
}

function isOptional(field: DescField): boolean {
  if (isRequest(field.parent)) return true;
  if (field.fieldKind === "message") return !ALWAYS_SET.has(pathOf(field));
  return field.proto.proto3Optional && !/(Always|and always)\s+set\./.test(getComments(field).leading ?? "");
}

function typeOf(field: DescField): string {
  return field.fieldKind === "list" ? `${itemTypeOf(field)}[]` : itemTypeOf(field);
}

function itemTypeOf(field: DescField): string {
  const isGiven = isRequest(field.parent);
  if (field.message?.name === "Duration") return "number";
  if (field.message) return isGiven ? `${field.message.name}Like` : nameOf(field.message);
  if (field.enum) return field.enum.name === "Solvability" ? "boolean" : field.enum.name;
  if (field.scalar === ScalarType.STRING) return isGiven && holdsMoves(field) ? "Moves" : "string";
  if (field.scalar === ScalarType.BOOL) return "boolean";
  if (field.scalar === ScalarType.INT32 || field.scalar === ScalarType.INT64) return "number";
  throw new Error(`the package does not carry the type of ${pathOf(field)}`);
}

/** Gives the schema's comments, with the package's names in them. */
function commenter(enums: DescEnum[]): (subject: DescEnum | DescMessage | DescField) => string {
  const quoted = new Map(
    enums.flatMap((type) => [...words(type)].map(([number, word]) => [type.value[number]?.name, `"${word}"`] as const)),
  );
  return (subject) => {
    const own = COMMENTS[subject.kind === "field" ? pathOf(subject) : subject.name];
    const text = (own ?? getComments(subject).leading ?? "")
      .replace(/\s+/g, " ")
      .replace(" Always set.", "")
      .replace("the server's maximum", "60 s")
      .replace("DEADLINE_EXCEEDED", "a TimeRanOutError")
      .replace("INVALID_ARGUMENT", "an InvalidArgumentError")
      .replace("`summary.", "`solution.")
      .replace(/[A-Z]+(_[A-Z]+)+/g, (name) => quoted.get(name) ?? name)
      .replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    return `/** ${text.trim()} */`;
  };
}

runNodeJs(createEcmaScriptPlugin({ name: "slided-types", version: "v1", generateTs }));
