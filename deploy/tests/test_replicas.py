"""Several daemons behind one name, and a stock client with the service config."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from google.protobuf.duration_pb2 import Duration
from slided.v1.solver_pb2 import SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub

from fleet import Fleet, Replica
from load import hard_boards, steady_load
from support import until

SHARE = 50


@pytest.fixture
def fleet(tmp_path: Path) -> Iterator[Fleet]:
    with Fleet(tmp_path) as fleet:
        yield fleet


def await_shares(replicas: list[Replica]) -> None:
    """Waits until each has answered its share of calls from now on, which fails if one gets no traffic."""
    before = [replica.answered() for replica in replicas]

    def gains() -> list[int]:
        return [replica.answered() - count for replica, count in zip(replicas, before, strict=True)]

    until("every replica to get a share", lambda: min(gains()) >= SHARE)
    print("shares:", gains())


def test_a_rolling_restart_fails_no_call_and_every_replica_gets_a_share(fleet: Fleet) -> None:
    replicas = [fleet.add() for _ in range(3)]
    with steady_load(SolverServiceStub(fleet.channel())):
        await_shares(replicas)
        for _ in range(3):
            replicas.append(fleet.add())
            assert fleet.retire(replicas.pop(0)) == 0
            await_shares(replicas)


def test_the_connection_age_brings_traffic_to_a_new_replica(fleet: Fleet) -> None:
    old = fleet.add("--max-connection-age=1s")
    with steady_load(SolverServiceStub(fleet.channel())):
        await_shares([old])
        new = fleet.add()
        await_shares([old, new])
        assert new.answered() >= SHARE


def test_killing_a_replica_fails_only_the_streams_that_it_had_open(fleet: Fleet) -> None:
    victim, *survivors = replicas = [fleet.add("--max-time=1h") for _ in range(3)]
    solver = SolverServiceStub(fleet.channel())
    with steady_load(solver, streams=False):
        await_shares(replicas)

    with ThreadPoolExecutor(6) as pool:
        hour = Duration(seconds=3600)
        streams = [solver.Solve(SolveRequest(board=board, time_limit=hour)) for board in hard_boards(solver, 6)]
        try:
            # A call that has had a reply is past retrying.
            assert all(next(stream).HasField("progress") for stream in streams)
            readers = [pool.submit(list, stream) for stream in streams]
            doomed = victim.count("grpc_server_started_total", 'grpc_method="Solve"')
            assert 0 < doomed < len(streams)

            with steady_load(solver, streams=False):
                await_shares(replicas)
                victim.process.kill()
                until("its streams to end", lambda: sum(reader.done() for reader in readers) >= doomed)
                await_shares(survivors)
            assert [stream.code() for stream in streams if not stream.is_active()] == [
                grpc.StatusCode.UNAVAILABLE
            ] * doomed
        finally:
            for stream in streams:
                stream.cancel()
