"""Usage: batch.py ADDRESS REQUESTS COUNT

Sends COUNT items in one SolveBatch, and prints each answer's id and length. It fails unless a health Watch
on the same connection outlives that. The JSON file REQUESTS has two lists: those to send first, and those to repeat.
"""

import json
import sys
from itertools import chain, cycle, islice
from pathlib import Path

import grpc
from google.protobuf.json_format import ParseDict
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from slided.v1.solver_pb2 import GetInfoRequest, SolveBatchRequest, SolveRequest
from slided.v1.solver_pb2_grpc import SolverServiceStub


def main(address: str, file: str, count: str) -> None:
    first, repeated = ([ParseDict(one, SolveRequest()) for one in part] for part in json.loads(Path(file).read_text()))
    requests = islice(chain(first, cycle(repeated)), int(count))
    items = (SolveBatchRequest(id=str(item), request=request) for item, request in enumerate(requests))
    with grpc.insecure_channel(address) as channel:
        solver = SolverServiceStub(channel)
        watch = channel.unary_stream(
            "/grpc.health.v1.Health/Watch", HealthCheckRequest.SerializeToString, HealthCheckResponse.FromString
        )(HealthCheckRequest())
        next(watch)
        for reply in solver.SolveBatch(items):
            if reply.HasField("error"):
                sys.exit(f"item {reply.id} failed: {reply.error.message}")
            print(reply.id, reply.summary.length)
        # Whatever the daemon sent before this reply has arrived by then.
        solver.GetInfo(GetInfoRequest())
        if not watch.is_active():
            sys.exit(f"the other call ended: {watch.details()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
