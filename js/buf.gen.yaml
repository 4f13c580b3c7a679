version: v2
clean: true
inputs:
  - directory: ../proto
plugins:
  - local: protoc-gen-es
    out: lib/generated/schema
    opt: target=ts
