"""A stand-in for metrics-server, which says that every pod is using two cores."""

import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from cluster import Cluster
from support import Json, write_certificate

GROUP, VERSION = "metrics.k8s.io", "v1beta1"


def _usage(pod: Json) -> Json:
    return {
        "metadata": pod["metadata"],
        "timestamp": datetime.now(UTC).isoformat(),
        "window": "15s",
        "containers": [{"name": "slided", "usage": {"cpu": "2"}}],
    }


@contextmanager
def busy_pods(cluster: Cluster, pods: list[Json], folder: Path) -> Iterator[None]:
    api = f"{GROUP}/{VERSION}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path.startswith(f"/apis/{api}/namespaces/"):
                self.reply({"apiVersion": api, "kind": "PodMetricsList", "items": [_usage(pod) for pod in pods]})
            elif self.path.startswith(f"/apis/{api}"):
                self.reply({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": api, "resources": []})
            else:
                self.send_error(404)

        def reply(self, body: Json) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*write_certificate(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        cluster.create("v1", "Service", "metrics", {"type": "ExternalName", "externalName": "localhost"})
        route = {
            "group": GROUP,
            "version": VERSION,
            "service": {"namespace": cluster.namespace, "name": "metrics", "port": server.server_port},
            "insecureSkipTLSVerify": True,
            "groupPriorityMinimum": 1,
            "versionPriority": 1,
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        cluster.create("apiregistration.k8s.io/v1", "APIService", f"{VERSION}.{GROUP}", route)
        try:
            yield
        finally:
            cluster.kubectl("delete", "apiservice", f"{VERSION}.{GROUP}")
            server.shutdown()
