/** The package's answers against the daemon's. A field that the package did not carry would differ. */

import type { JsonObject } from "@bufbuild/protobuf";
import { ConnectError } from "@connectrpc/connect";
import { expect, test } from "@playwright/test";
import type { GoalLike } from "slided";
import { SolverService } from "../lib/generated/schema/slided/v1/solver_pb.js";
import { EASY, HARDEST, UNSOLVABLE } from "./support/boards.js";
import { ask, steady } from "./support/daemon.js";
import { slided } from "./support/project.js";

const methods = SolverService.method;
const board = { text: EASY };
const METRICS = [
  ["single-tile", "METRIC_SINGLE_TILE"],
  ["multi-tile", "METRIC_MULTI_TILE"],
] as const;

async function solved(request: JsonObject) {
  const replies = await ask(methods.solve, { quality: "QUALITY_OPTIMAL", summaryOnly: true, ...request });
  return replies.at(-1)?.solution as { length: number };
}

test("check and checkMany", async () => {
  const texts = [EASY, UNSOLVABLE, "1 2 3/4 0 5"];
  const replies = await Promise.all(texts.map((text) => ask(methods.check, { board: { text } })));
  expect(await Promise.all(texts.map((text) => slided.check(text)))).toStrictEqual(replies.flat());
  expect(await slided.checkMany(texts)).toStrictEqual(replies.flat());
});

for (const [metric, name] of METRICS) {
  test(`solve, ${metric}`, async () => {
    const expected = await solved({ board, metric: name, notation: "NOTATION_CLICKS" });
    expect(steady(await slided.solve(EASY, { metric, notation: "clicks" }))).toEqual(steady(expected));
  });

  test(`solveMany and distances, ${metric}`, async () => {
    const scrambles = await slided.scramble(4, 4, { count: 12, seed: 3, minDistance: 20, maxDistance: 34 });
    const solutions = await slided.solveMany(scrambles, { metric, quality: "optimal" });
    const distances = await slided.distances(scrambles, { metric });
    for (const [index, { board }] of scrambles.entries()) {
      const expected = await solved({ board: { ...board }, metric: name });
      expect(steady(solutions[index], ["moves"])).toEqual(steady(expected, ["moves"]));
      expect(distances[index]).toBe(expected.length);
      const replay = await ask(methods.verify, {
        board: { ...board },
        moves: solutions[index]?.moves ?? "",
        metric: name,
      });
      expect(replay).toMatchObject([{ verdict: "solved", length: expected.length }]);
    }
  });

  test(`hint, ${metric}`, async () => {
    const [expected] = await ask(methods.hint, { board, metric: name, rateMoves: true, quality: "QUALITY_OPTIMAL" });
    expect(steady(await slided.hint(EASY, { metric, rateMoves: true, quality: "optimal" }))).toEqual(steady(expected));
  });

  test(`verify and verifyMany, ${metric}`, async () => {
    const answers = ["DDLRUULDDRUULL", "DU", "UU"];
    const requests = answers.map((moves) => ask(methods.verify, { board, moves, metric: name, grade: true }));
    const expected = steady((await Promise.all(requests)).flat(), ["moves"]);
    const options = { metric, grade: true };
    const each = await Promise.all(answers.map((moves) => slided.verify(EASY, moves, options)));
    expect(steady(each, ["moves"])).toEqual(expected);
    expect(steady(await slided.verifyMany([EASY, EASY, EASY], answers, options), ["moves"])).toEqual(expected);
  });

  test(`scramble, ${metric}`, async () => {
    const range = { count: 5, minDistance: 8, maxDistance: 12, distinct: true };
    const expected = await ask(methods.scramble, { width: 4, height: 3, seed: "-7", metric: name, ...range });
    expect(await slided.scramble(4, 3, { seed: -7, metric, ...range })).toStrictEqual(expected);
  });
}

// Addresses have 32 bits here and 64 in the daemon, which matters most to the indexes of tables.
for (const [kind, width, height, count, [metric, name], grouping] of [
  ["additive", 4, 4, 20, METRICS[0], "none"],
  ["merged", 4, 3, 200, METRICS[1], "none"],
  ["grouped", 4, 4, 200, METRICS[0], "checkerboard"],
] as const) {
  test(`uniform boards have their optimal lengths with ${kind} tables`, async () => {
    const scrambles = await slided.scramble(width, height, { count, seed: 5 });
    const solutions = await slided.solveMany(scrambles, { metric, goal: { grouping }, quality: "optimal" });
    const goal = { grouping: `GROUPING_${grouping.toUpperCase()}` };
    for (const [index, { board }] of scrambles.entries()) {
      expect(solutions[index]?.length).toBe((await solved({ board: { ...board }, metric: name, goal })).length);
    }
    const { tableSets } = await slided.getInfo();
    expect(tableSets.some((set) => set.width * set.height === width * height && set.metric === metric)).toBe(true);
  });
}

test("uniform scrambles, by the largest seed", async () => {
  const seed = Number.MAX_SAFE_INTEGER;
  const expected = await ask(methods.scramble, { width: 7, height: 5, count: 3, seed: String(seed) });
  expect(await slided.scramble(7, 5, { count: 3, seed })).toStrictEqual(expected);
});

test("goals with groups", async () => {
  const rows = { groups: [0, 0, 0, 1, 1, 1, 2, 2, 3] };
  const goals = [
    [{ grouping: "split-fringe" }, { grouping: "GROUPING_SPLIT_FRINGE" }],
    [{ groups: "AAA/BBB/CC." }, rows],
    [{ groups: "rows" }, rows],
    [rows, rows],
    [
      { board: "snake", ...rows },
      { layout: "LAYOUT_SNAKE", ...rows },
    ],
    ["1 2 3/? ? ?/? ? ?", { board: { text: "1 2 3/? ? ?/? ? ?" } }],
  ] satisfies [GoalLike, JsonObject][];
  const lengths: number[] = [];
  for (const [goal, message] of goals) {
    const { length } = await solved({ board: { text: HARDEST }, goal: message });
    expect(await slided.solve(HARDEST, { goal, quality: "optimal" })).toMatchObject({ length });
    lengths.push(length);
  }
  const options = { goals: goals.map(([goal]) => goal), quality: "optimal" } as const;
  const solutions = await slided.solveMany(Array<string>(goals.length).fill(HARDEST), options);
  expect(solutions.map(({ length }) => length)).toEqual(lengths);
});

test("listSolutions", async () => {
  const expected = await ask(methods.listSolutions, { board: { text: HARDEST } });
  const listed = await slided.listSolutions(HARDEST);
  expect(listed).toHaveLength(40);
  expect(new Set(listed)).toEqual(new Set(expected));
  const cut = await slided.listSolutions(HARDEST, { limit: 2 });
  expect(cut.map(({ hasMore }) => hasMore)).toEqual([false, true]);
});

test("convertMoves", async () => {
  const request = { board, moves: "DDUDL", toNotation: "NOTATION_TILE_NUMBERS", invert: true, simplify: true };
  const options = { board: EASY, toNotation: "tile-numbers", invert: true, simplify: true } as const;
  expect([await slided.convertMoves("DDUDL", options)]).toStrictEqual(await ask(methods.convertMoves, request));
});

test("render", async () => {
  const looks = { tileSize: 20, tileColor: "#abc" };
  const svg = await slided.render(EASY, "DD", looks);
  expect([{ svg }]).toEqual(await ask(methods.render, { board, moves: "DD", ...looks }));
});

test("getInfo", async () => {
  const [expected = {}] = await ask(methods.getInfo, {});
  const info = await slided.getInfo();
  expect(Object.keys(info)).toEqual(Object.keys(expected));
  expect(Object.keys(info.limits)).toEqual(Object.keys(expected.limits as object));
  expect(info).toMatchObject({ version: expected.version, workers: 1 });
});

test("optimalMoves", async () => {
  const boards = await slided.scramble(3, 3, { count: 10, seed: 5 });
  const flags = await slided.optimalMoves(boards);
  for (const [index, { board }] of boards.entries()) {
    const solutions = await ask(methods.listSolutions, { board: { ...board } });
    const begins = (letter: string) => Number(solutions.some(({ moves }) => (moves as string).startsWith(letter)));
    expect([...flags.subarray(4 * index, 4 * index + 4)]).toEqual(["U", "D", "L", "R"].map(begins));
  }
});

test("trainingSet", async () => {
  const set = await slided.trainingSet(4, 3, 20, { minDistance: 11, maxDistance: 20, seed: 1 });
  expect([...set.distances].sort()).toEqual(Array.from({ length: 20 }, (_, index) => 11 + (index >> 1)));
  for (const [index, distance] of set.distances.entries()) {
    const tiles = [...set.boards.subarray(12 * index, 12 * index + 12)];
    expect(await solved({ board: { width: 4, height: 3, tiles } })).toMatchObject({ length: distance });
  }
  expect(await slided.optimalMoves(set.boards, { width: 4, height: 3 })).toEqual(set.optimalMoves);
  const chosen = await slided.trainingSet(3, 3, 5, { maxDistance: 9 });
  expect(await slided.trainingSet(3, 3, 5, { maxDistance: 9, seed: chosen.seed })).toEqual(chosen);
});

test("refusals", async () => {
  for (const [text, type] of [
    [UNSOLVABLE, slided.UnsolvableError],
    ["1 1 2/3 4 5/6 7 0", slided.InvalidArgumentError],
  ] as const) {
    const { rawMessage } = ConnectError.from(await solved({ board: { text } }).catch((error: unknown) => error));
    await expect(slided.solve(text)).rejects.toThrow(type);
    await expect(slided.solve(text)).rejects.toMatchObject({ message: rawMessage });
  }
});
