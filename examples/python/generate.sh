#!/bin/bash
# Writes the stubs, with their types, to ./slided.
set -euo pipefail
python -m grpc_tools.protoc --proto_path=../../proto --{python,grpc_python}_out=. --{mypy,mypy_grpc}_out=quiet:. \
    ../../proto/slided/v1/*.proto
