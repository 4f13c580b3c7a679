"""Steady calls from several threads."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from google.protobuf.duration_pb2 import Duration
from slided.v1.puzzle_pb2 import Board
from slided.v1.solver_pb2 import HintRequest, ScrambleRequest, SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub

from support import PATIENCE

THREADS = 6
MAX_ROUNDS = 20_000
# Long enough that every replica has calls in flight at any moment.
TIME_LIMIT = Duration(nanos=20_000_000)


def hard_boards(solver: SolverServiceStub, count: int) -> list[Board]:
    """Boards that cannot be solved optimally, so that a search lasts until its time limit."""
    request = ScrambleRequest(width=8, height=8, count=count, seed=1)
    return [reply.board for reply in solver.Scramble(request, timeout=PATIENCE)]


@contextmanager
def steady_load(solver: SolverServiceStub, *, streams: bool = True) -> Iterator[None]:
    """Makes unary and streaming calls until the block ends, and then raises the error of any that failed."""
    stop = threading.Event()

    def call_repeatedly(board: Board) -> int:
        for rounds in range(MAX_ROUNDS):
            if stop.is_set():
                return rounds * (1 + streams)
            assert solver.Hint(HintRequest(board=board, time_limit=TIME_LIMIT), timeout=PATIENCE).HasField("move")
            if streams:
                request = SolveRequest(board=board, time_limit=TIME_LIMIT, summary_only=True)
                assert list(solver.Solve(request, timeout=PATIENCE))[-1].HasField("summary")
        raise TimeoutError("the load ran out before the test ended")

    with ThreadPoolExecutor(THREADS) as pool:
        callers = [pool.submit(call_repeatedly, board) for board in hard_boards(solver, THREADS)]
        try:
            yield
        finally:
            stop.set()
            print(f"{sum(caller.result() for caller in callers)} calls, and none failed")
