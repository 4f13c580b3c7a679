"""A stand-in for kube-proxy: one address, which pins each new connection to a ready pod."""

import random
import select
import socket
from collections.abc import Callable
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class ClusterIp(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, endpoints: Callable[[], list[tuple[str, int]]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoints = endpoints


class _Handler(BaseRequestHandler):
    server: ClusterIp

    def handle(self) -> None:
        with suppress(ConnectionError), socket.create_connection(random.choice(self.server.endpoints())) as pod:
            peers = {pod: self.request, self.request: pod}
            for end in peers:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := (source := select.select(peers, [], [])[0][0]).recv(1 << 16):
                peers[source].sendall(data)
