// Usage: node caller.cjs TARGET SERVICE_CONFIG. Does with grpc-js what caller.py does with grpcio.

const { setTimeout: sleep } = require("node:timers/promises");
const { Client, credentials } = require("@grpc/grpc-js");

async function main(target, config) {
  const client = new Client(target, credentials.createInsecure(), { "grpc.service_config": config });
  const raw = (bytes) => bytes;
  for (const end = Date.now() + 600_000; Date.now() < end; await sleep(200)) {
    const options = { deadline: Date.now() + 120_000 };
    const error = await new Promise((resolve) =>
      client.makeUnaryRequest("/slided.v1.SolverService/GetInfo", raw, raw, Buffer.alloc(0), options, resolve),
    );
    console.log(error?.message ?? "ok");
  }
  client.close();
}

main(...process.argv.slice(2));
