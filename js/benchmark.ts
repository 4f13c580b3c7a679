/**
 * Usage: npm run benchmark -- [size] [start] [calls] [building] [clicks=FILE] [best=FILE] [proofs=FILE]
 *
 * Measures the built package, for docs/performance.md. Each measurement has a process, and so a cold engine, of its own.
 * A file is a TSV with the columns width, height, goal and tiles. With $SLIDED, `proofs` times that command too.
 */

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import * as slided from "slided";

interface Problem {
  board: slided.Board;
  goal: string;
}

const MEASUREMENTS: Record<string, (file: string) => string | Promise<string>> = {
  size,
  start,
  calls,
  clicks: (file) => lengths(file, { metric: "multi-tile", timeLimitMs: 20 }),
  best: (file) => lengths(file, { timeLimitMs: 200 }),
  proofs,
  building,
};

/** Everything that a page downloads. */
function size(): string {
  const bytes = ["index.js", "wasm.js"].map((name) => gzipSync(readFileSync(`dist/${name}`)).length);
  return `${(sum(bytes) / 1e6).toFixed(3)} MB with gzip (${bytes.join(" + ")} bytes)`;
}

/** From before the import to the answer for a hardest 3x3 board. */
function start(): string {
  const program = `
    const began = performance.now();
    const { solve } = await import("slided");
    await solve("8 6 7/2 5 4/3 0 1");
    console.log(performance.now() - began);`;
  const run = () => Number(execFileSync(process.execPath, ["--input-type=module", "--eval", program]));
  return spread(Array.from({ length: 9 }, run));
}

/** What a call costs on uniform 3x3 boards, with a warm engine. */
async function calls(): Promise<string> {
  const count = 10_000;
  const microseconds = async (seed: number, work: (boards: slided.Scramble[]) => Promise<unknown>) => {
    const boards = await slided.scramble(3, 3, { count, seed });
    return ((1000 * (await timed(() => work(boards)))) / count).toFixed(1);
  };
  await microseconds(0, slided.solveMany);
  const alone = await microseconds(1, async (boards) => {
    for (const board of boards) await slided.solve(board);
  });
  const many = await microseconds(2, slided.solveMany);
  const distances = await microseconds(3, slided.distances);
  return `a 3x3 board takes ${alone} µs in solve, ${many} µs in solveMany and ${distances} µs in distances`;
}

/** One board after another, from a cold engine. */
async function lengths(file: string, options: slided.SolveOptions): Promise<string> {
  const solutions: slided.Solution[] = [];
  const times: number[] = [];
  await slided.getInfo();
  for (const { board, goal } of read(file)) {
    times.push(await timed(async () => solutions.push(await slided.solve(board, { ...options, goal }))));
  }
  const mean = sum(solutions.map(({ length }) => length)) / solutions.length;
  return `mean length ${mean.toFixed(2)}, ${solutions.filter(({ optimal }) => optimal).length} proven, ${spread(times)}`;
}

/** The engine's start and its tables count. */
async function proofs(file: string): Promise<string> {
  const problems = read(file);
  const goals = problems.map(({ goal }) => goal);
  const boards = problems.map(({ board }) => board);
  const began = performance.now();
  const solutions = await slided.solveMany(boards, { goals, quality: "optimal" });
  const own = performance.now() - began;
  const line = `${(own / 1000).toFixed(2)} s, total length ${sum(solutions.map(({ length }) => length))}`;
  const command = process.env.SLIDED;
  if (!command) return line;
  const folder = mkdtempSync(join(tmpdir(), "slided-tables-"));
  const flags = ["--quality", "optimal", "--table-dir", folder];
  const native = await timed(() => execFileSync(command, ["solve", "--file", file, ...flags], { stdio: "ignore" }));
  rmSync(folder, { recursive: true });
  return `${line}: ${(own / native).toFixed(2)} times the command's ${(native / 1000).toFixed(2)} s`;
}

/** How long calls with a limit of 20 ms take on uniform boards, if a table is being built before or after them. */
async function building(): Promise<string> {
  const isBuilding = async () => (await slided.getInfo()).tableSets.some(({ state }) => state === "building");
  const during: number[] = [];
  const others: number[] = [];
  for (const side of [4, 5]) {
    for (const metric of ["single-tile", "multi-tile"] as const) {
      for (const board of await slided.scramble(side, side, { count: 200, seed: 1 })) {
        const wasBuilding = await isBuilding();
        const time = await timed(() => slided.solve(board, { metric, timeLimitMs: 20 }));
        (wasBuilding || (await isBuilding()) ? during : others).push(time);
      }
    }
  }
  return `${spread(during)}. With no build: ${spread(others)}`;
}

function read(file: string): Problem[] {
  const lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
  const [header = [], ...rows] = lines.map((line) => line.split("\t"));
  return rows.map((row) => {
    const cell = (name: string) => row[header.indexOf(name)] ?? "";
    const tiles = cell("tiles").split(" ").map(Number);
    return { board: { width: Number(cell("width")), height: Number(cell("height")), tiles }, goal: cell("goal") };
  });
}

async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function spread(times: number[]): string {
  const sorted = [...times].sort((a, b) => a - b);
  const at = (share: number) => `${sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(1) ?? "no"} ms`;
  return `median ${at(0.5)}, p99 ${at(0.99)}, most ${at(1)}, of ${times.length}`;
}

const wanted = process.argv.slice(2);
if (wanted.length > 1) {
  for (const one of wanted) {
    execFileSync(process.execPath, [...process.execArgv, import.meta.filename, one], { stdio: "inherit" });
  }
} else {
  const [name = "", file = ""] = wanted[0]?.split("=") ?? [];
  const measure = MEASUREMENTS[name];
  if (!measure) throw new Error(`name some of these: ${Object.keys(MEASUREMENTS).join(", ")}`);
  // npm runs a script in the package's folder, and says where it was called.
  console.log(`${name}: ${await measure(resolve(process.env.INIT_CWD ?? "", file))}`);
}
