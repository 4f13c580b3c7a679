// Usage: node batch.cjs ADDRESS REQUESTS COUNT. Does with grpc-js what batch.py does with grpcio.

const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Readable } = require("node:stream");
const { promisify } = require("node:util");
const grpc = require("@grpc/grpc-js");
const { loadSync } = require("@grpc/proto-loader");

const schema = loadSync("slided/v1/solver.proto", { includeDirs: [join(__dirname, "../../proto")] });
const { SolverService } = grpc.loadPackageDefinition(schema).slided.v1;

function* items([first, repeated], count) {
  for (let item = 0; item < count; item++) {
    yield { id: String(item), request: first[item] ?? repeated[(item - first.length) % repeated.length] };
  }
}

async function main(address, file, count) {
  const solver = new SolverService(address, grpc.credentials.createInsecure());
  const raw = (bytes) => bytes;
  const watch = solver.makeServerStreamRequest("/grpc.health.v1.Health/Watch", raw, raw, Buffer.alloc(0));
  let ended;
  watch.on("status", (status) => (ended = status)).on("error", () => {});
  await once(watch, "data");

  const batch = solver.solveBatch();
  Readable.from(items(JSON.parse(readFileSync(file, "utf8")), Number(count))).pipe(batch);
  for await (const { id, summary, error } of batch) {
    if (error) throw new Error(`item ${id} failed: ${error.message}`);
    console.log(`${id} ${summary.length}`);
  }
  // Whatever the daemon sent before this reply has arrived by then.
  await promisify(solver.getInfo).call(solver, {});
  if (ended) throw new Error(`the other call ended: ${ended.details}`);
  watch.cancel();
  solver.close();
}

main(...process.argv.slice(2));
