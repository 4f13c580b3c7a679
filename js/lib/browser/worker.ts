/** The worker's script in a browser. */

import { Host } from "../host.js";
import type { Command } from "../protocol.js";

const loop = new MessageChannel();

const host = new Host({
  send: (notices) => postMessage(notices),
  defer(task) {
    loop.port1.onmessage = task;
    loop.port2.postMessage(null);
  },
  inflate(text) {
    const characters = atob(text);
    const packed = new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
    return new Response(new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  },
});

onmessage = ({ data }: MessageEvent<Command>) => host.receive(data);
