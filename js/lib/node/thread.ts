/** What the caller's thread needs of Node. */

import { Worker } from "node:worker_threads";
import script from "#worker";
import { crashed, type Notice, type Thread } from "../protocol.js";

export function startThread(receive: (notices: Notice[]) => void): Thread {
  // The program's own flags, such as --input-type, would change how the script is read.
  const worker = new Worker(script, { eval: true, execArgv: [], name: "slided" });
  worker.on("message", receive);
  worker.on("error", (cause) => receive([{ kind: "died", status: crashed(cause) }]));
  return {
    send: (command) => worker.postMessage(command),
    keepAlive: (isNeeded) => (isNeeded ? worker.ref() : worker.unref()),
    end: () => void worker.terminate(),
  };
}

export function startIdleTimer(task: () => void, delayMs: number): ReturnType<typeof setTimeout> {
  return setTimeout(task, delayMs).unref();
}

export function nextTask(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
