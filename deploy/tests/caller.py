"""Usage: caller.py TARGET SERVICE_CONFIG

Makes five calls a second, with the library's own timers, for ten minutes at most.
It prints `ok` or the error of each.
"""

import sys
import time

import grpc

with grpc.insecure_channel(sys.argv[1], [("grpc.service_config", sys.argv[2])]) as channel:
    get_info: "grpc.UnaryUnaryMultiCallable[bytes, bytes]" = channel.unary_unary("/slided.v1.SolverService/GetInfo")
    end = time.monotonic() + 600
    while time.monotonic() < end:
        call = get_info.future(b"", timeout=120)
        print("ok" if call.code() == grpc.StatusCode.OK else call.details(), flush=True)
        time.sleep(0.2)
