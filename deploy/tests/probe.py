"""Usage: probe.py ADDRESS SERVICE. Prints what a kubelet's gRPC probe would be told."""

import sys

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

with grpc.insecure_channel(sys.argv[1]) as channel:
    check = channel.unary_unary(
        "/grpc.health.v1.Health/Check", HealthCheckRequest.SerializeToString, HealthCheckResponse.FromString
    )
    print(HealthCheckResponse.ServingStatus.Name(check(HealthCheckRequest(service=sys.argv[2])).status))
