/** What the caller's thread needs of a browser. */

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

/** A timer would take a second in a hidden tab. */
export function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
  });
}
