import type { Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import type { Backend } from "./connection";

/** The daemon that served the page, over gRPC-Web. */
export const daemon: Backend = {
  outage: "The daemon does not answer. Check that it is running. You can still play.",
  losesCalls: true,

  connect(credentials) {
    const addHeaders: Interceptor = (next) => (request) => {
      // A proxy may rewrite Host, and the daemon would then take its own page for a foreign one.
      request.header.set("x-forwarded-host", new URL(request.url).host);
      if (credentials.token) request.header.set("authorization", `Bearer ${credentials.token}`);
      return next(request);
    };
    // Relative to the page, so that a proxy may serve both under any path.
    const baseUrl = new URL(".", location.href).href;
    return createGrpcWebTransport({ baseUrl, interceptors: [addHeaders] });
  },
};
