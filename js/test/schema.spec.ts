/** The package against the schema. A call, field or value that it does not carry fails these. */

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "@playwright/test";
import { ErrorSchema, GoalSchema } from "../lib/generated/schema/slided/v1/puzzle_pb.js";
import { file_slided_v1_solver, SolverService } from "../lib/generated/schema/slided/v1/solver_pb.js";
import { EASY } from "./support/boards.js";
import { project, slided } from "./support/project.js";

const installed = (name: string) => readFileSync(join(project, "node_modules/slided", name), "utf8");

test("the exports are the schema's calls, those on arrays and the errors", () => {
  const calls = SolverService.methods.map(({ localName }) => localName.replace("Batch", "Many"));
  const others = ["verifyMany", "distances", "optimalMoves", "trainingSet"];
  const errors = ["Slided", "InvalidArgument", "Unsolvable", "TimeRanOut", "Unavailable"].map((name) => `${name}Error`);
  expect([...Object.keys(slided), "searchPart"].sort()).toEqual([...calls, ...others, ...errors].sort());
});

test("every field of a request is a parameter or an option", async () => {
  const unknown = { unknown: 1 } as never;
  const calls = [
    ["check", ["board"], () => slided.check(EASY, unknown)],
    ["solve", ["board", "summaryOnly"], () => slided.solve(EASY, unknown)],
    ["listSolutions", ["board"], () => slided.listSolutions(EASY, unknown)],
    ["hint", ["board"], () => slided.hint(EASY, unknown)],
    ["scramble", ["width", "height"], () => slided.scramble(3, 3, unknown)],
    ["verify", ["board", "moves"], () => slided.verify(EASY, "", unknown)],
    ["convertMoves", ["moves"], () => slided.convertMoves("", unknown)],
    ["render", ["board", "moves"], () => slided.render(EASY, "", unknown)],
    ["getInfo", [], () => slided.getInfo(unknown)],
  ] as const;
  for (const [name, parameters, call] of calls) {
    const options = /may have (.*), but/.exec(await call().then(String, String))?.[1]?.split(", ") ?? [];
    const fields = SolverService.method[name].input.fields.map(({ localName }) => localName);
    const offered = [...parameters, ...options.map((option) => option.replace(/Ms$/, ""))];
    expect(offered).toEqual(expect.arrayContaining(fields));
  }
});

test("the messages that the package takes apart by hand have no other fields", () => {
  const names = ({ fields }: { fields: { name: string }[] }) => fields.map(({ name }) => name).join(" ");
  expect(names(GoalSchema)).toBe("layout board groups grouping");
  expect(names(GoalSchema.field.board.message ?? GoalSchema)).toBe("width height tiles text");
  expect(names(ErrorSchema)).toBe("code reason message field cause lower_bound best_length best_moves proof_time_left");
  expect(names(SolverService.method.solve.output)).toBe("progress move summary");
  expect(names(SolverService.method.render.output)).toBe("svg");
});

test("the types have a word for every value of an enum", () => {
  const types = installed("dist/index.d.ts");
  const enums = [file_slided_v1_solver, ...file_slided_v1_solver.dependencies].flatMap((file) => file.enums);
  for (const { name, values } of enums.filter(({ name }) => name !== "Solvability")) {
    const words = values.slice(1).map(({ localName }) => `"${localName.toLowerCase().replaceAll("_", "-")}"`);
    expect(types).toContain(`export type ${name} = ${words.join(" | ")};`);
  }
});

test("the types stand alone, and catch mistakes", () => {
  const program = `
    import { hint, scramble, solve, solveMany, type Solution } from "slided";
    const { length, elapsedMs }: { length: number; elapsedMs: number } = await solve([[1, 2], [3, 0]]);
    const all: Solution[] = await solveMany(await scramble(3, 3), { goal: { grouping: "rows" } });
    // @ts-expect-error
    const some: Solution[] = await solveMany([], { returnExceptions: true });
    // @ts-expect-error
    await solve("", { metric: "multi" });
    // @ts-expect-error
    (await hint("")).move.tile;`;
  writeFileSync(join(project, "typed.ts"), program);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"];
  expect(execFileSync(resolve("node_modules/.bin/tsc"), flags, { cwd: project, encoding: "utf8" })).toBe("");
});

test("the package has the engine's version, its licences and its notices", async () => {
  expect(JSON.parse(installed("package.json"))).toMatchObject({ version: (await slided.getInfo()).version });
  expect(installed("LICENSE-MIT")).toContain("Permission is hereby granted");
  expect(installed("dist/licenses.txt")).toMatch(/@bufbuild\/protobuf [^]*\nprost \d/);
});
