"""A Kubernetes control plane on loopback. It has no node, so pods are admitted but never run."""

import json
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from chart import CHART
from support import Json, background, free_port, run, until, write_certificate

CONTROLLERS = "deployment,replicaset,serviceaccount,disruption,horizontalpodautoscaling,job"


@dataclass(frozen=True)
class Cluster:
    """A client for one namespace. Any warning from the server is an error."""

    config: Path
    namespace: str = "default"

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        cache = f"--cache-dir={self.config.parent / 'cache'}"
        return run("kubectl", *self._flags(), cache, "--warnings-as-errors", *arguments, stdin=stdin)

    def install(self, *flags: str) -> None:
        run("helm", *self._flags(), "upgrade", "--install", "slided", CHART, *flags, warnings_fail=True)

    def create(self, api_version: str, kind: str, name: str, spec: Json) -> None:
        manifest = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self.kubectl("create", "--filename=-", stdin=json.dumps(manifest))

    def list(self, kind: str, labels: dict[str, str] | None = None) -> list[Json]:
        selector = ",".join(f"{key}={value}" for key, value in (labels or {}).items())
        return list(json.loads(self.kubectl("get", kind, "--output=json", f"--selector={selector}"))["items"])

    def _flags(self) -> tuple[str, str]:
        return f"--kubeconfig={self.config}", f"--namespace={self.namespace}"


@contextmanager
def control_plane(folder: Path) -> Iterator[Cluster]:
    certificate, key = write_certificate(folder)
    token, tokens = secrets.token_hex(), folder / "tokens.csv"
    tokens.write_text(f"{token},admin,admin,system:masters\n")
    store, peer, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()

    cluster = Cluster(folder / "kubeconfig")
    server = {"server": f"https://localhost:{port}", "certificate-authority": str(certificate)}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
        "current-context": "test",
    }
    cluster.config.touch(0o600)
    cluster.config.write_text(json.dumps(config))

    with ExitStack() as stack:

        def start(program: str, *flags: str) -> None:
            stack.enter_context(background(folder / f"{program}.log", program, *flags))

        start(
            "etcd",
            f"--data-dir={folder / 'etcd'}",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        start(
            "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=test",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.0.0.0/24",
        )
        until("the API server", lambda: cluster.kubectl("get", "--raw=/readyz"))
        start(
            "kube-controller-manager",
            f"--kubeconfig={cluster.config}",
            f"--controllers={CONTROLLERS}",
            "--horizontal-pod-autoscaler-sync-period=500ms",
            "--leader-elect=false",
            "--secure-port=0",
        )
        yield cluster
