"""Slow readers, health, compression and reflection."""

import base64
import json
import re
import subprocess
import time
from pathlib import Path

import grpc
import pytest
from daemon import PATIENCE, Daemon, scramble, serve
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from slided.v1.puzzle_pb2 import Board
from slided.v1.solver_pb2 import QUALITY_FIRST, SOLVABILITY_SOLVABLE, CheckRequest, GetInfoRequest, SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub

SERVICE = "slided.v1.SolverService"
VERSIONS = ["v1", "v1alpha"]


def test_a_slow_but_steady_reader_outlasts_the_stall_time(tmp_path: Path) -> None:
    [(tiles, _)] = scramble("50x50")
    with serve(tmp_path, "--stall-time=3s") as daemon, grpc.insecure_channel(daemon.address) as channel:
        moves = length = 0
        for reply in SolverServiceStub(channel).Solve(SolveRequest(board=Board(tiles=tiles), quality=QUALITY_FIRST)):
            moves, length = moves + reply.HasField("move"), reply.summary.length
            # The whole solution would take hours at this pace, and an abort shows only after the buffered moves.
            if moves < 100:
                time.sleep(0.1)
        assert moves == length > 100


def test_watching_an_unknown_service_says_so_and_stays_open(daemon: Daemon) -> None:
    with grpc.insecure_channel(daemon.address) as channel:
        watch = channel.unary_stream(
            "/grpc.health.v1.Health/Watch", HealthCheckRequest.SerializeToString, HealthCheckResponse.FromString
        )(HealthCheckRequest(service="no.such.Service"), timeout=PATIENCE)
        assert next(watch).status == HealthCheckResponse.SERVICE_UNKNOWN
        # Whatever the daemon sent before this reply has arrived by then.
        SolverServiceStub(channel).GetInfo(GetInfoRequest(), timeout=PATIENCE)
        assert watch.is_active()


def test_a_gzip_request_is_answered(daemon: Daemon) -> None:
    # grpcio sends a message as it is unless compression shortens it.
    request = CheckRequest(board=Board(text="1 2/3" + " " * 10_000 + "0"))
    with grpc.insecure_channel(daemon.address, compression=grpc.Compression.Gzip) as channel:
        assert SolverServiceStub(channel).Check(request, timeout=PATIENCE).solvability == SOLVABILITY_SOLVABLE


def test_the_size_limit_applies_to_what_a_gzip_request_unpacks_to(daemon: Daemon) -> None:
    with grpc.insecure_channel(daemon.address) as channel:
        solver = SolverServiceStub(channel)
        limit = solver.GetInfo(GetInfoRequest(), timeout=PATIENCE).limits.max_request_bytes
        request = CheckRequest(board=Board(text="1 2/3" + " " * limit + "0"))
        plain, packed = (
            solver.Check.future(request, timeout=PATIENCE, compression=compression).code()
            for compression in (grpc.Compression.NoCompression, grpc.Compression.Gzip)
        )
        assert packed == plain != grpc.StatusCode.OK


def grpcurl(*arguments: str) -> str:
    command = "grpcurl", "-plaintext", *arguments
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, timeout=PATIENCE).stdout


def reflect(daemon: Daemon, version: str, *symbols: str) -> str:
    """A JSON array of the replies to a question about each symbol, all on one stream."""
    questions = "".join(json.dumps({"fileContainingSymbol": symbol}) for symbol in symbols)
    method = f"grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
    # Only a reply's own opening brace starts a line.
    return "[" + re.sub(r"\n(?={)", ",", grpcurl("-d", questions, daemon.address, method)) + "]"


def test_grpcurl_describes_every_service_and_the_error_details(daemon: Daemon) -> None:
    assert "rpc SolveBatch" in grpcurl(daemon.address, "describe")
    assert "Solves many boards" in grpcurl(daemon.address, "describe", SERVICE)
    assert "string reason" in grpcurl(daemon.address, "describe", "google.rpc.ErrorInfo")


@pytest.mark.parametrize("version", VERSIONS)
def test_an_unknown_symbol_does_not_end_the_reflection_stream(daemon: Daemon, version: str) -> None:
    unknown, known = json.loads(reflect(daemon, version, "no.such.Symbol", SERVICE))
    assert unknown["errorResponse"]["errorCode"] == grpc.StatusCode.NOT_FOUND.value[0]
    assert "fileDescriptorResponse" in known


@pytest.mark.parametrize("version", VERSIONS)
def test_reflection_sends_a_file_with_all_that_it_imports(daemon: Daemon, version: str) -> None:
    [reply] = json.loads(reflect(daemon, version, SERVICE))
    encoded = reply["fileDescriptorResponse"]["fileDescriptorProto"]
    files = [FileDescriptorProto.FromString(base64.b64decode(file)) for file in encoded]
    assert {name for file in files for name in file.dependency} <= {file.name for file in files}
