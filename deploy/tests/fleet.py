"""Daemons that stand in for pods: each has its own loopback address, and all have one name and port."""

import itertools
import json
import re
import subprocess
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import grpc

from cluster_ip import ClusterIp
from name_server import NameServer
from support import DEPLOY, PATIENCE, SLIDED, background, free_port, until


@dataclass(frozen=True)
class Replica:
    host: str
    admin_address: str
    process: subprocess.Popen[bytes]

    def count(self, metric: str, label: str) -> int:
        """The sum of a counter's series that have this label."""
        with build_opener(ProxyHandler({})).open(f"http://{self.admin_address}/metrics", timeout=PATIENCE) as page:
            series = re.findall(rf"^{metric}{{(.*)}} (\d+)$", page.read().decode(), re.MULTILINE)
        return sum(int(value) for labels, value in series if label in labels)

    def answered(self) -> int:
        return self.count("grpc_server_handled_total", 'grpc_code="OK",grpc_service="slided.v1.SolverService"')


class Fleet(ExitStack):
    def __init__(self, folder: Path, network: str = "127.0.0") -> None:
        super().__init__()
        self._folder = folder
        self._hosts = (f"{network}.{number}" for number in itertools.count(2))
        self._port = free_port(f"{network}.2")
        self.names = NameServer()
        proxy = ClusterIp(lambda: [(host, self._port) for host in self.names.hosts])
        for server in self.names, proxy:
            self.enter_context(server)
            threading.Thread(target=server.serve_forever).start()
            self.callback(server.shutdown)
        # The targets that stand for the chart's two Services.
        self.headless = f"dns://127.0.0.1:{self.names.server_address[1]}/slided.test:{self._port}"
        self.cluster_ip = f"127.0.0.1:{proxy.server_address[1]}"

    def add(self, *flags: str) -> Replica:
        host = next(self._hosts)
        log = self._folder / f"{host}.log"
        addresses = f"--listen={host}:{self._port}", f"--admin-listen={host}:0"
        settings = "--workers=1", f"--table-dir={self._folder}", "--log-format=json"
        process = self.enter_context(background(log, SLIDED, "serve", *addresses, *settings, *flags))
        serving = until("a replica", lambda: re.search(r'^.*"serving".*\n', log.read_text(), re.MULTILINE))
        self.names.hosts = [*self.names.hosts, host]
        return Replica(host, json.loads(serving[0])["admin_address"], process)

    def unlist(self, replica: Replica) -> None:
        """Takes a replica out of both Services."""
        self.names.hosts = [host for host in self.names.hosts if host != replica.host]

    def retire(self, replica: Replica) -> int:
        """Stops a replica with no pause after it leaves the Services, and returns its exit status."""
        self.unlist(replica)
        replica.process.terminate()
        return replica.process.wait(PATIENCE)

    def channel(self) -> grpc.Channel:
        options = [
            ("grpc.service_config", (DEPLOY / "service-config.json").read_text()),
            ("grpc.enable_http_proxy", 0),
            # The default is 30 s, which disruptions.py keeps.
            ("grpc.dns_min_time_between_resolutions_ms", 100),
        ]
        return self.enter_context(grpc.insecure_channel(self.headless, options))
