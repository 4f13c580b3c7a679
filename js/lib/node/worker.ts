/** The worker's script in Node. */

import { parentPort } from "node:worker_threads";
import { gunzipSync } from "node:zlib";
import { Host } from "../host.js";
import type { Command } from "../protocol.js";

const host = new Host({
  send: (notices) => parentPort?.postMessage(notices),
  defer: (task) => setImmediate(task),
  inflate: (text) => gunzipSync(Buffer.from(text, "base64")),
});

parentPort?.on("message", (command: Command) => host.receive(command));
