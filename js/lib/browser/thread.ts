/** Starts the worker in a browser. */

import script from "#worker";
import { type Notice, notStarted, type Thread } from "../protocol.js";

let address: string | undefined;

export function startThread(receive: (notices: Notice[]) => void): Thread {
  // A worker's script must have the page's origin. A blob has it, even if the package comes from another.
  address ??= URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(address, { name: "slided" });
  worker.onmessage = ({ data }: MessageEvent<Notice[]>) => receive(data);
  // The script catches its own failures, so this is the browser's refusal to run it.
  worker.onerror = () => {
    const status = notStarted("its worker was refused. A Content-Security-Policy must have `worker-src blob:`");
    receive([{ kind: "died", status }]);
  };
  return {
    send: (command) => worker.postMessage(command),
    keepAlive: () => undefined,
    end: () => worker.terminate(),
  };
}

export function startIdleTimer(task: () => void, delayMs: number): ReturnType<typeof setTimeout> {
  return setTimeout(task, delayMs);
}
