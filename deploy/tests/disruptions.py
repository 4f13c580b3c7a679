"""Drains and rollouts at the chart's own pace, under three gRPC libraries with their own timers."""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import chart
from fleet import Fleet, Replica
from support import DEPLOY, PATIENCE, background, run, until

# How long CoreDNS caches an answer, as kubeadm sets it up.
DNS_SECONDS = 30
SERVICE_CONFIG = (DEPLOY / "service-config.json").read_text()
# How each call of each client ended.
Outcomes = dict[str, list[str]]
Runs = dict[str, Future[Outcomes]]


class Deployment:
    """The chart's pods, started and stopped as a kubelet would, and clients that call them throughout."""

    def __init__(self, fleet: Fleet, folder: Path, libraries: dict[str, list[str | Path]]) -> None:
        self.spec = chart.deployment()["spec"]
        [container] = self.spec["template"]["spec"]["containers"]
        self._timers = [flag for flag in container["args"] if flag.startswith(("--max-connection-age", "--drain-time"))]
        self._pre_stop = container["lifecycle"]["preStop"]["sleep"]["seconds"]
        self._fleet, self._folder, self._libraries = fleet, folder, libraries
        self._kubelet = fleet.enter_context(ThreadPoolExecutor(8))
        self._exits: list[Future[int]] = []
        self._logs: list[Path] = []

    def start_pod(self) -> Replica:
        return self._fleet.add(*self._timers)

    def delete_pod(self, pod: Replica) -> None:
        def stop() -> int:
            time.sleep(self._pre_stop)
            pod.process.terminate()
            return pod.process.wait(PATIENCE)

        self._fleet.unlist(pod)
        self._exits.append(self._kubelet.submit(stop))

    def start_clients(self, name: str, target: str, config: str) -> None:
        for library, command in self._libraries.items():
            self._logs.append(log := self._folder / f"{library} {name}")
            # grpc-js asks the name server in its target only with this. Its timers stay the same.
            resolver = "env", "GRPC_NODE_USE_ALTERNATIVE_RESOLVER=true"
            self._fleet.enter_context(background(log, *resolver, *command, target, config))

    def start_latecomers(self) -> None:
        """Starts the clients that fare worst: they get the old pods' addresses as late as DNS gives them."""
        time.sleep(DNS_SECONDS - 5)
        self.start_clients("late", self._fleet.headless, SERVICE_CONFIG)

    def await_calls(self, count: int) -> Outcomes:
        """Waits until each client has made some more calls, and returns how all of its calls ended."""

        def outcomes() -> Outcomes:
            return {log.name: log.read_text().split("\n")[:-1] for log in self._logs}

        before = outcomes()
        until("calls", lambda: all(len(calls) >= len(before[name]) + count for name, calls in outcomes().items()))
        return outcomes()

    def undergo(self, disruption: Callable[["Deployment", list[Replica]], None]) -> Outcomes:
        pods = [self.start_pod() for _ in range(2)]
        self._fleet.names.start_lagging(DNS_SECONDS)
        self.start_clients("headless", self._fleet.headless, SERVICE_CONFIG)
        self.start_clients("with one address and no retries", self._fleet.cluster_ip, "{}")
        self.await_calls(5)
        disruption(self, pods)
        assert {status.result() for status in self._exits} == {0}
        return self.await_calls(15)


def drain(deployment: Deployment, pods: list[Replica]) -> None:
    """The disruption budget lets the next pod go the moment that the last one's successor is ready."""
    for pod in pods:
        deployment.delete_pod(pod)
        successor = deployment.start_pod()
    # One successor has landed on the node that is drained next.
    deployment.delete_pod(successor)
    deployment.start_pod()
    deployment.start_latecomers()


def rollout(deployment: Deployment, pods: list[Replica]) -> None:
    """With two replicas, the chart's strategy adds one pod at a time."""
    assert deployment.spec["strategy"]["rollingUpdate"] == {"maxSurge": "50%", "maxUnavailable": 0}
    for pod in pods:
        deployment.start_pod()
        time.sleep(deployment.spec["minReadySeconds"])
        deployment.delete_pod(pod)
    deployment.start_latecomers()


DISRUPTIONS = drain, rollout


@contextmanager
def start_all(folder: Path) -> Iterator[Runs]:
    """Runs the disruptions side by side, each on loopback addresses of its own."""
    here = DEPLOY / "tests"
    run("go", "build", "-o", folder / "caller", here / "caller.go")
    libraries: dict[str, list[str | Path]] = {
        "grpcio": [sys.executable, here / "caller.py"],
        "grpc-js": ["node", here / "caller.cjs"],
        "grpc-go": [folder / "caller"],
    }

    def run_one(number: int) -> Outcomes:
        (own := folder / str(number)).mkdir()
        with Fleet(own, network=f"127.0.{number + 1}") as fleet:
            return Deployment(fleet, own, libraries).undergo(DISRUPTIONS[number])

    with ThreadPoolExecutor(len(DISRUPTIONS)) as pool:
        yield {disruption.__name__: pool.submit(run_one, number) for number, disruption in enumerate(DISRUPTIONS)}
