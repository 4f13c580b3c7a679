"""Batches: long ones, whose small items stock clients send as one HTTP/2 frame each, and ones that wait."""

import asyncio
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, contextmanager
from itertools import chain, cycle, islice
from pathlib import Path

import grpc
import pytest
from daemon import PATIENCE, Daemon, scramble, serve
from google.protobuf.duration_pb2 import Duration
from slided.v1.puzzle_pb2 import Board
from slided.v1.solver_pb2 import QUALITY_OPTIMAL, SolveBatchRequest, SolveBatchResponse, SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub

HERE = Path(__file__).parent
WORKERS = 2
# A batch starts with so many boards that take a second each. They let the client get as far ahead as flow control
# allows, however fast either side is.
SLOW_BOARDS = 8
Boards = list[tuple[list[int], int]]


@pytest.fixture(scope="module")
def boards() -> Boards:
    """Small boards, half of which need a worker, with their distances."""
    sizes = [scramble(size, "--count=1000", "--min-distance=8", "--max-distance=20") for size in ("4x4", "3x3")]
    return [board for pair in zip(*sizes, strict=True) for board in pair]


@contextmanager
def searching(daemon: Daemon, count: int) -> Iterator[None]:
    """Keeps searches that no machine finishes open on another connection, and fails if one ends."""
    with ThreadPoolExecutor(2 * WORKERS) as pool, grpc.insecure_channel(daemon.address) as channel:
        hard = [Board(tiles=tiles) for tiles, _ in scramble("6x6", f"--count={2 * WORKERS}")[:count]]
        calls = [SolverServiceStub(channel).Solve(SolveRequest(board=board, quality=QUALITY_OPTIMAL)) for board in hard]
        for call in calls:
            next(call)
            pool.submit(list, call)
        yield
        assert all(call.is_active() for call in calls)


def start(client: str, daemon: Daemon, boards: Boards, count: int, folder: Path) -> subprocess.Popen[str]:
    given = folder / "input.json"
    slow = [{"board": {"tiles": tiles}} for tiles, _ in scramble("7x7", f"--count={SLOW_BOARDS}")]
    small = [{"board": {"tiles": tiles}, "quality": "QUALITY_OPTIMAL"} for tiles, _ in boards]
    if client != "grpcurl":
        given.write_text(json.dumps([slow, small]))
        program = [sys.executable, str(HERE / "batch.py")] if client == "grpcio" else ["node", str(HERE / "batch.cjs")]
        return subprocess.Popen([*program, daemon.address, given, str(count)], stdout=subprocess.PIPE, text=True)

    # grpcurl makes one call a process, so no other call shares its connection.
    texts = islice(chain(map(json.dumps, slow), cycle(map(json.dumps, small))), count)
    with given.open("w+") as items:
        items.writelines(f'{{"id": "{item}", "request": {text}}}\n' for item, text in enumerate(texts))
        items.seek(0)
        command = "grpcurl", "-plaintext", "-d", "@", daemon.address, "slided.v1.SolverService/SolveBatch"
        return subprocess.Popen(command, stdin=items, stdout=subprocess.PIPE, text=True)


def answers(client: str, lines: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Each answer's id and length."""
    if client != "grpcurl":
        yield from ((int(item), int(length)) for item, length in map(str.split, lines))
        return
    field = re.compile(r' *"(?:id|length|message)": "?([^",\n]*)')
    values = (int(found[1]) for found in map(field.match, lines) if found)
    yield from zip(values, values, strict=True)


@pytest.mark.parametrize("searches", [0, 2 * WORKERS], ids=["idle", "busy"])
@pytest.mark.parametrize("client", ["grpcio", "grpc-js", "grpcurl"])
def test_every_item_of_a_long_batch_is_answered(
    client: str, searches: int, boards: Boards, tmp_path: Path, pytestconfig: pytest.Config
) -> None:
    count, early_peak, began = pytestconfig.getoption("items"), 0, time.monotonic()
    unanswered = set(range(count))
    with (
        serve(tmp_path, f"--workers={WORKERS}", "--max-time=24h") as daemon,
        searching(daemon, searches),
        start(client, daemon, boards, count, tmp_path) as process,
    ):
        watchdog = threading.Timer(PATIENCE + count / 200, process.kill)
        watchdog.start()
        try:
            for item, length in answers(client, process.stdout or []):
                assert item < SLOW_BOARDS or length == boards[(item - SLOW_BOARDS) % len(boards)][1]
                unanswered.remove(item)
                if len(unanswered) == count * 9 // 10:
                    early_peak = daemon.peak_mib()
            assert (process.wait(), count - len(unanswered)) == (0, count)
        finally:
            watchdog.cancel()
            process.kill()
        print(
            f"{count} items in {time.monotonic() - began:.0f} s; the daemon's peak was "
            f"{early_peak} MiB after a tenth of them, and {daemon.peak_mib()} MiB at the end"
        )


def test_idle_batches_leave_room_for_other_calls(daemon: Daemon) -> None:
    request = SolveRequest(board=Board(text="1 2/0 3"), summary_only=True)

    async def open_and_solve() -> int:
        async with AsyncExitStack() as stack:
            batches = []
            # One connection does not take so many streams.
            for _ in range(4):
                channel = grpc.aio.insecure_channel(daemon.address, [("grpc.use_local_subchannel_pool", 1)])
                await stack.enter_async_context(channel)
                solve_batch = channel.stream_stream(
                    "/slided.v1.SolverService/SolveBatch",
                    SolveBatchRequest.SerializeToString,
                    SolveBatchResponse.FromString,
                )
                for _ in range(256):
                    batches.append(batch := solve_batch(timeout=PATIENCE))
                    await batch.write(SolveBatchRequest(request=request))
                    await batch.read()
            with grpc.insecure_channel(daemon.address) as other:
                [reply] = SolverServiceStub(other).Solve(request, timeout=PATIENCE)
            assert not any(batch.done() for batch in batches)
            return reply.summary.length

    assert asyncio.run(open_and_solve()) == 1


def test_an_items_time_limit_runs_while_it_waits_for_admission(tmp_path: Path) -> None:
    [(tiles, _)] = scramble("7x7")
    request = SolveRequest(board=Board(tiles=tiles), quality=QUALITY_OPTIMAL, time_limit=Duration(nanos=200_000_000))
    with (
        serve(tmp_path, "--max-jobs=2", "--max-time=24h") as daemon,
        searching(daemon, 2),
        grpc.insecure_channel(daemon.address) as channel,
    ):
        [reply] = SolverServiceStub(channel).SolveBatch(iter([SolveBatchRequest(request=request)]), timeout=PATIENCE)
        assert reply.error.reason == "TIME_RAN_OUT"
