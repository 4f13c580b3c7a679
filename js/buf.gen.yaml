version: v2
clean: true
inputs:
  - directory: ../proto
plugins:
  - local: protoc-gen-es
    out: lib/generated/schema
    opt: [target=ts, import_extension=js]
  - local: [tsx, scripts/types.ts]
    out: lib/generated/types
    opt: target=ts
