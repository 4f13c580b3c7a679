"""A name server that plays a headless Service: every name has the addresses of the ready pods."""

import math
import socket
import struct
import time
from socketserver import BaseRequestHandler, UDPServer

HEADER_BYTES = 12
TYPE_A, CLASS_IN = 1, 1
AUTHORITATIVE_ANSWER = 0x8400
# A compressed name that points at the question's.
SAME_NAME = 0xC000 | HEADER_BYTES


class NameServer(UDPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._lag = 0.0
        self._history: list[tuple[float, list[str]]] = [(-math.inf, [])]

    @property
    def hosts(self) -> list[str]:
        return self._history[-1][1]

    @hosts.setter
    def hosts(self, hosts: list[str]) -> None:
        self._history.append((time.monotonic(), hosts))

    def start_lagging(self, seconds: float) -> None:
        """From now on a change shows this much later, as it does at worst behind caches that last so long."""
        self._history, self._lag = [(-math.inf, self.hosts)], seconds

    def answer(self, query: bytes) -> bytes:
        name_end = query.index(0, HEADER_BYTES) + 1
        [kind] = struct.unpack_from("!H", query, name_end)
        record = struct.pack("!HHHIH", SAME_NAME, TYPE_A, CLASS_IN, 0, 4)
        hosts = [hosts for since, hosts in self._history if since <= time.monotonic() - self._lag][-1]
        records = [record + socket.inet_aton(host) for host in hosts if kind == TYPE_A]
        header = query[:2] + struct.pack("!5H", AUTHORITATIVE_ANSWER, 1, len(records), 0, 0)
        return header + query[HEADER_BYTES : name_end + 4] + b"".join(records)


class _Handler(BaseRequestHandler):
    server: NameServer

    def handle(self) -> None:
        query, reply = self.request
        reply.sendto(self.server.answer(query), self.client_address)
