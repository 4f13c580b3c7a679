"""Usage: benchmark.py [calls] [steps] [arrays] [training]

Measures the installed package, for docs/performance.md. Build the 4x4 tables first, with `slided tables build`.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import slided

COMMAND = Path(sys.executable).with_name("slided")
# Two measurements that are compared take turns this often.
ROUNDS = 5


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def uniform(side: int, count: int, seed: int) -> list[slided.Board]:
    return [each.board for each in slided.scramble(side, side, count=count, seed=seed)]


def load_tables() -> None:
    while not any((each.width, each.kind, each.state) == (4, "full", "ready") for each in slided.get_info().table_sets):
        slided.solve(slided.scramble(4, 4)[0])
    list(slided.solve_many(uniform(4, 1000, seed=0)))


def bench(*arguments: str, boards: str = "") -> float:
    """The seconds that `slided bench` takes for a board, on one worker."""
    lines = subprocess.check_output([COMMAND, "bench", "--json", *arguments], input=boards, text=True).splitlines()
    total = json.loads(lines[-1])["total"]
    return float(total["seconds"] / total["boards"])


def calls() -> None:
    list(slided.solve_many(uniform(3, 2000, seed=0)))
    texts = list(map(str, uniform(3, 5000, seed=1)))
    print(f"solve, 3x3: {seconds(lambda: list(map(slided.solve, texts))) / len(texts) * 1e6:.1f} µs")
    boards = uniform(3, 20_000, seed=2)
    print(f"solve_many, 3x3: {len(boards) / seconds(lambda: list(slided.solve_many(boards))):,.0f} a second")


def steps() -> None:
    """Random walks from uniform boards, and one that stays beside the goal and so has no search to speak of."""
    load_tables()
    choices = random.Random(1)
    walks = []
    for start in uniform(4, 100, seed=3):
        walk = [(start, choices.choice(start.legal_moves()))]
        while len(walk) < 30:
            board = walk[-1][0].after(walk[-1][1])
            onward = [move for move in board.legal_moves() if move.tile != walk[-1][1].tile]
            walk.append((board, choices.choice(onward)))
        walks += walk
    goal = slided.Board([*range(1, 16), 0])
    beside = [(board, board.legal_moves()[0]) for board in (goal, goal.after("R"))] * 5000

    def step_time(walk: list[tuple[slided.Board, slided.Move]]) -> float:
        return seconds(lambda: [slided.distances([board.after(move)])[0] for board, move in walk]) / len(walk)

    search = bench("-", boards="".join(f"{board.after(move)}\n" for board, move in walks))
    print(f"a step, 4x4: {step_time(walks) * 1e6:.1f} µs, where bench takes {search * 1e6:.1f} µs for each board")
    print(f"a step beside the goal: {step_time(beside) * 1e6:.1f} µs")


def arrays() -> None:
    small = np.array(uniform(3, 100_000, seed=4))
    slided.distances(small)
    print(f"distances, 3x3: {len(small) / seconds(lambda: slided.distances(small)):,.0f} a second")
    load_tables()
    large = np.array(uniform(4, 10_000, seed=1))
    workers = slided.get_info().workers
    for _ in range(ROUNDS):
        rate = len(large) / seconds(lambda: slided.distances(large)) / workers
        alone = bench("4x4", "--count=10000")
        with ThreadPoolExecutor(workers) as pool:
            together = statistics.mean(pool.map(lambda _: bench("4x4", "--count=10000"), range(workers)))
        print(
            f"distances, 4x4: {rate:,.0f} a second for each worker. That is {rate * together:.2f} of the rate of a "
            f"bench on each core, and {rate * alone:.2f} of that of one alone"
        )


def training() -> None:
    began = time.process_time()
    taken = seconds(lambda: slided.training_set(4, 4, 1_000_000, min_distance=1, max_distance=60, seed=1))
    print(f"a million 4x4 rows: {taken:.0f} s, and {(time.process_time() - began) / 60:.1f} CPU-minutes")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (calls, steps, arrays, training)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
