/** The forms that values may take, and those that are refused. */

import { expect, test } from "@playwright/test";
import { EASY, HARDEST, HOPELESS, UNSOLVABLE } from "./support/boards.js";
import { slided } from "./support/project.js";

const { check, checkMany, distances, hint, scramble, solve, solveMany, trainingSet, verify, verifyMany } = slided;
const tiles = [4, 1, 3, 7, 2, 6, 0, 5, 8];
const rows = [tiles.slice(0, 3), tiles.slice(3, 6), tiles.slice(6)];
const board = { width: 3, height: 3, tiles };
const wrong = (value: unknown) => value as never;

test("a board is text, an array, rows, tiles with a size, or a scramble", async () => {
  const forms = [EASY, tiles, new Uint8Array(tiles), rows, rows.map((row) => new Float64Array(row)), board];
  for (const form of [...forms, { board, seed: 1, moves: "" }]) expect((await check(form)).board).toStrictEqual(board);
  expect([...(await distances(forms))]).toEqual(forms.map(() => 6));
  expect([...(await distances([UNSOLVABLE, HARDEST]))]).toEqual([-1, 31]);
  expect([...(await distances([1, 2, 3, 4, 0, 5, 1, 2, 3, 0, 4, 5], { width: 3, height: 2 }))]).toEqual([1, 2]);
  expect(await distances([])).toHaveLength(0);
});

test("a board may be changed as soon as its call is made", async () => {
  const changing = [...tiles];
  const goal = { groups: "ABC/DEF/GH." };
  const calls = [solve(changing, { goal }), hint(changing, { goal }).then(({ solution }) => solution)];
  changing.fill(0);
  expect(await Promise.all(calls)).toMatchObject([{ length: 6 }, { length: 6 }]);
});

test("following hints reaches the goal", async () => {
  let [now, steps] = [(await check(HARDEST)).board, 0];
  for (let next = await hint(now, { quality: "optimal" }); next.move; steps++) {
    now = (await verify(now, next.move)).board;
    next = await hint(now, { quality: "optimal", plan: next.solution.moves, played: [next.move] });
  }
  expect([steps, now.tiles]).toEqual([31, [1, 2, 3, 4, 5, 6, 7, 8, 0]]);
});

test("moves are text or an array", async () => {
  expect(await verify(EASY, ["down", "D", "left", "U", "U", "L"])).toMatchObject({ verdict: "solved" });
  expect(await verify(EASY, [7, 4, 1, 2, 5, 8], { notation: "tile-numbers" })).toMatchObject({ verdict: "solved" });
});

test("following clicks reaches the goal", async () => {
  const options = { metric: "multi-tile", quality: "optimal" } as const;
  let [now, clicks] = [(await check(EASY)).board, 0];
  for (let click; (click = (await hint(now, options)).click); clicks++) {
    now = (await verify(now, click, { metric: "multi-tile" })).board;
  }
  expect([clicks, now.tiles]).toEqual([4, [1, 2, 3, 4, 5, 6, 7, 8, 0]]);
});

test("a time limit may be 0, a fraction or infinite", async () => {
  for (const timeLimitMs of [0, 0.1234567, Infinity]) {
    expect(await verify(EASY, (await solve(EASY, { timeLimitMs })).moves)).toMatchObject({ verdict: "solved" });
  }
});

test("a scramble may take its size from the goal, and an exact distance", async () => {
  const dealt = await scramble(undefined, undefined, { goal: "0 1 2/3 4 5", distance: 9 });
  expect(dealt).toMatchObject([{ board: { width: 3, height: 2 }, distance: 9 }]);
});

test("what cannot be sent is refused by name", async () => {
  const refusals: [() => Promise<unknown>, ErrorConstructor, string][] = [
    [() => solve(wrong(undefined)), TypeError, "board must be text"],
    [() => solve(wrong(new Set(tiles))), TypeError, "of the type Set"],
    [() => solve(wrong(Promise.resolve(EASY))), TypeError, "of the type Promise"],
    [() => solve(wrong(["1", "2", "3", "0"])), TypeError, 'board[0] must be a number, and is "1"'],
    [() => solve(wrong([1, 2, 3, null])), TypeError, "board[3] must be a number, and is null"],
    [() => solve([1, 2, 3, 0.5]), RangeError, "board[3] must be a whole number"],
    [() => solve([1, 2, 3, 2 ** 32]), RangeError, "board[3] must be at most"],
    [() => solve([[1, 2], [3], [0]]), RangeError, "board[1] has 1 cells"],
    [() => solve(wrong({ ...board, goal: "spiral" })), TypeError, 'not "goal"'],
    [() => solve(wrong({ board, seed: 1, goal: "spiral" })), TypeError, 'not "goal"'],
    [() => solve(EASY, wrong(20)), TypeError, "options must be an object"],
    [() => solve(EASY, wrong(AbortSignal.timeout(1))), TypeError, "options must be an object"],
    [
      () => solve(EASY, wrong({ timeLimit: 1 })),
      TypeError,
      'timeLimitMs, notation, plan, onProgress, signal, but not "',
    ],
    [() => solve(EASY, wrong({ board })), TypeError, 'not "board"'],
    [() => solve(EASY, wrong({ metric: "multi" })), RangeError, "metric must be one of single-tile, multi-tile"],
    [() => solve(EASY, wrong({ goal: null })), TypeError, "goal must be"],
    [() => solve(EASY, wrong({ onProgress: true })), TypeError, "onProgress must be a function"],
    [() => solve(EASY, wrong({ signal: new AbortController() })), TypeError, "signal must be an AbortSignal"],
    [() => solve(EASY, { goal: "spirel" }), RangeError, "goal must be one of blank-last"],
    [() => solve(EASY, { goal: { groups: [] } }), RangeError, "goal.groups is empty"],
    [() => solve(EASY, { timeLimitMs: NaN }), RangeError, "timeLimitMs must be a number from 0 up"],
    [() => hint(EASY, wrong({ rateMoves: 1 })), TypeError, "rateMoves must be true or false"],
    [() => verify(EASY, wrong(undefined)), TypeError, "moves must be text"],
    [() => scramble(3, 3, { count: 0 }), RangeError, "count must be at least 1"],
    [() => scramble(3, 3, { seed: 2 ** 53 }), RangeError, "seed must be at most"],
    [() => scramble(3, 3, { distance: 3, maxDistance: 4 }), TypeError, "not both"],
    [() => solveMany(EASY), TypeError, "boards must be an array"],
    [() => solveMany([EASY], { goals: [] }), RangeError, "goals has 0 items, and boards has 1"],
    [() => solveMany([], wrong({ plan: "U", returnExceptions: true })), TypeError, 'not "plan"'],
    [() => verifyMany([EASY], ["D", "D"]), RangeError, "moves has 2 items"],
    [() => distances(new Int32Array(tiles)), TypeError, "needs the options width and height"],
    [() => distances([[1, 2, 3, -1]]), RangeError, "boards[0][3] must be at least 0"],
    [() => distances(["1 2 3/4 5 0", "1 2/3 4/5 0"]), RangeError, "boards[1] has another size"],
    [() => distances(["1 2 3/4 5 0"], { width: 2, height: 3 }), RangeError, "the boards are 3x2"],
    [() => trainingSet(3, 3, 5, wrong({})), TypeError, "maxDistance must be a number"],
  ];
  for (const [call, type, message] of refusals) {
    const refused = call();
    await expect.soft(refused, message).rejects.toThrow(type);
    await expect.soft(refused).rejects.toThrow(message);
  }
});

test("boards of another size than their goal are refused", async () => {
  // Their tiles, one after another, would make one board of the goal's size.
  const refused = distances(
    [
      [1, 2, 3],
      [4, 5, 6],
      [7, 8, 0],
    ],
    { goal: HARDEST },
  );
  await expect(refused).rejects.toThrow(slided.InvalidArgumentError);
});

test("a proof that runs out of time says how far it got", async () => {
  const options = { quality: "optimal", timeLimitMs: 300 } as const;
  const [item] = await solveMany([HOPELESS], { ...options, returnExceptions: true });
  for (const error of [item, await solve(HOPELESS, options).catch((error: unknown) => error)]) {
    if (!(error instanceof slided.TimeRanOutError)) throw error;
    const { name, reason, lowerBound = NaN, bestLength } = error;
    expect([name, reason]).toEqual(["TimeRanOutError", "TIME_RAN_OUT"]);
    expect(bestLength ?? Infinity).toBeGreaterThan(lowerBound);
  }
});

test("a list that fails has its results so far", async () => {
  const twoOfThree = scramble(3, 3, { distance: 1, distinct: true, count: 3 });
  await expect(twoOfThree).rejects.toMatchObject({ partial: [{ distance: 1 }, { distance: 1 }] });
  const failed = solveMany([EASY, UNSOLVABLE, EASY]);
  await expect(failed).rejects.toMatchObject({ reason: "UNSOLVABLE", partial: [{ length: 6 }] });
});

test("a board that fails may do so alone", async () => {
  const outcomes = await solveMany([wrong(1), EASY, UNSOLVABLE, "?", HARDEST], { returnExceptions: true });
  const summaries = outcomes.map((outcome) => (outcome instanceof Error ? outcome.name : outcome.length));
  expect(summaries).toEqual(["TypeError", 6, "UnsolvableError", "InvalidArgumentError", 31]);
  const replays = await verifyMany([EASY, EASY], ["sideways", "DD"], { returnExceptions: true });
  expect(replays).toMatchObject([{ reason: "INVALID_ARGUMENT" }, { length: 2 }]);
});

test("many boards are answered in order, in a batch or each in its own call", async () => {
  const boards = await scramble(3, 3, { count: 1000, seed: 1, minDistance: 1, maxDistance: 31 });
  const expected = boards.map(({ distance }, index) => [index, distance]);
  const seen: number[][] = [];
  await solveMany(boards.values(), { quality: "optimal", onResult: ({ length }, index) => seen.push([index, length]) });
  expect(seen).toEqual(expected);
  const alone = await Promise.all(boards.map((board) => solve(board, { quality: "optimal" })));
  expect(alone.map(({ length }, index) => [index, length])).toEqual(expected);
});

test("large boards go in several groups, and too large an array is refused", async () => {
  const large = await scramble(100, 100, { count: 60, seed: 1 });
  expect((await checkMany(large)).map(({ solvable }) => solvable)).toEqual(large.map(() => true));
  await expect(distances(new Uint8Array(18_000_000), { width: 3, height: 3 })).rejects.toThrow("more than 64 MiB");
});
