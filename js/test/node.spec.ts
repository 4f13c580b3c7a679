/** The worker's life in Node. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import type { Progress } from "slided";
import { EASY, HARDEST, HOPELESS } from "./support/boards.js";
import { project, run, slided } from "./support/project.js";

const endless = { quality: "optimal", timeLimitMs: Infinity } as const;

test("a program waits for its calls, and then exits", async () => {
  const program = `
    import { solve } from "slided";
    solve("${HARDEST}").then(({ length }) => {
      console.log(length);
      setTimeout(() => solve([${HOPELESS.join()}], { timeLimitMs: 200 }).then(({ optimal }) => console.log(optimal)), 50);
    });`;
  expect(await run(program)).toBe("31\nfalse");
});

test("a program exits after a cancelled call, and one that makes no call starts no worker", async () => {
  const program = `
    import { solve } from "slided";
    let workers = 0;
    process.on("worker", () => workers++);
    await new Promise((resolve) => setTimeout(resolve, 20));
    console.log(workers);
    const options = { quality: "optimal", timeLimitMs: Infinity, signal: AbortSignal.timeout(300) };
    await solve([${HOPELESS.join()}], options).catch(({ name }) => console.log(name, workers));`;
  expect(await run(program)).toBe("0\nTimeoutError 1");
});

test("a search reports progress, leaves room for other calls, and is cancelled", async () => {
  const controller = new AbortController();
  const reports: Progress[] = [];
  const options = { ...endless, signal: controller.signal, onProgress: (progress: Progress) => reports.push(progress) };
  const search = slided.solve(HOPELESS, options).catch((error: unknown) => error);
  await expect.poll(() => reports.length).toBeGreaterThan(1);
  expect(reports[1]?.elapsedMs).toBeGreaterThan(reports[0]?.elapsedMs ?? NaN);
  expect(await slided.solve(EASY)).toMatchObject({ length: 6 });
  controller.abort("enough");
  expect(await search).toBe("enough");
});

test("cancelled searches give up their places in the engine", async () => {
  const { maxJobs } = (await slided.getInfo()).limits;
  for (let count = 0; count <= maxJobs; count += 50) {
    const controller = new AbortController();
    const { signal } = controller;
    const searches = Promise.allSettled(
      Array.from({ length: 50 }, () => slided.solve(HOPELESS, { ...endless, signal })),
    );
    expect(await slided.solve(HARDEST, { quality: "optimal" })).toMatchObject({ length: 31 });
    controller.abort("enough");
    expect(await searches).toEqual(Array(50).fill({ status: "rejected", reason: "enough" }));
  }
});

test("many calls may share a signal with no warning", async () => {
  const program = `
    import { solve } from "slided";
    process.on("warning", console.log);
    const { signal } = new AbortController();
    console.log((await Promise.all(Array.from({ length: 20 }, () => solve("${EASY}", { signal })))).length);`;
  expect(await run(program)).toBe("20");
});

test("large calls that are made at once wait for each other", async () => {
  const moves = "RL".repeat(1_000_000);
  const conversions = await Promise.all(
    Array.from({ length: 12 }, () => slided.convertMoves(moves, { simplify: true })),
  );
  expect(conversions.map(({ moves }) => moves)).toEqual(Array(12).fill(""));
});

test("every call takes a signal", async () => {
  const signal = AbortSignal.abort("enough");
  const calls = [
    ...[slided.check, slided.solve, slided.hint, slided.listSolutions].map((call) => call(EASY, { signal })),
    ...[slided.verify, slided.render].map((call) => call(EASY, "D", { signal })),
    ...[slided.distances, slided.optimalMoves].map((call) => call([EASY], { signal })),
    slided.checkMany([EASY], { signal }),
    slided.solveMany([EASY], { signal, returnExceptions: true }),
    slided.verifyMany([EASY], ["D"], { signal, returnExceptions: true }),
    slided.scramble(3, 3, { signal }),
    slided.trainingSet(3, 3, 1, { maxDistance: 1, signal }),
    slided.convertMoves("D", { signal }),
    slided.getInfo({ signal }),
  ];
  expect(await Promise.allSettled(calls)).toEqual(calls.map(() => ({ status: "rejected", reason: "enough" })));
});

test("a callback that throws ends its call", async () => {
  const onProgress = () => {
    throw new Error("enough");
  };
  await expect(slided.solve(HOPELESS, { ...endless, onProgress })).rejects.toThrow("enough");
});

test("a trap fails the calls under way, and the next call has a new engine", async () => {
  // The module asks the host for a seed, and is torn down in the middle of its work as it is by a trap.
  const fault = join(project, "fault.cjs");
  writeFileSync(fault, `Math.random = () => { throw new WebAssembly.RuntimeError("unreachable"); };`);
  const program = `
    import { scramble, solve } from "slided";
    const search = solve([${HOPELESS.join()}], { quality: "optimal", timeLimitMs: Infinity });
    for (const { reason } of await Promise.allSettled([search, scramble(3, 3)])) console.log(reason.reason);
    console.log((await solve("${HARDEST}")).length);`;
  expect(await run(program, { NODE_OPTIONS: `--require "${fault}"` })).toBe("INTERNAL\nINTERNAL\n31");
});
