version: v2
inputs:
  - directory: ../../proto
plugins:
  - local: protoc-gen-ts_proto
    out: gen
    opt:
      - outputServices=nice-grpc
      - outputServices=generic-definitions
      - oneof=unions-value
      - importSuffix=.js
      - useExactTypes=false
