"""The chart, installed into a namespace at the `restricted` Pod Security level."""

import json
import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pytest

import chart
from cluster import Cluster, control_plane
from pod_metrics import busy_pods
from support import DEPLOY, Json, until

LONG_AGO = "2000-01-01T00:00:00Z"


@pytest.fixture(scope="module")
def plane(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with control_plane(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.kubectl("create", f"--filename={DEPLOY / 'tests/service-monitor-crd.yaml'}")
        until("the CRD", lambda: cluster.list("servicemonitors") == [])
        yield cluster


@pytest.fixture
def cluster(plane: Cluster) -> Cluster:
    name = f"test-{secrets.token_hex(4)}"
    plane.kubectl("create", "namespace", name)
    plane.kubectl(
        "label", "namespace", name, *(f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn"))
    )
    return replace(plane, namespace=name)


def admitted_pods(cluster: Cluster, count: int) -> list[Json]:
    return until(f"{count} pods", lambda: pods if len(pods := cluster.list("pods")) >= count else None)


def mark_ready(cluster: Cluster, pods: list[Json]) -> None:
    """Does the kubelet's part."""
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": LONG_AGO}
    patch = json.dumps({"status": {"phase": "Running", "startTime": LONG_AGO, "conditions": [ready]}})
    for pod in pods:
        cluster.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", f"--patch={patch}")


def test_the_namespace_objects_to_a_lax_pod(cluster: Cluster) -> None:
    lax = chart.render().replace("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true")
    with pytest.raises(RuntimeError, match='would violate PodSecurity "restricted'):
        cluster.kubectl("create", "--dry-run=server", "--filename=-", stdin=lax)


@pytest.mark.parametrize(("flags", "replicas"), [([], 2), ([chart.EVERY_OPTION], 3)], ids=["default", "every option"])
def test_an_install_gets_its_pods_with_no_warning(cluster: Cluster, flags: list[str], replicas: int) -> None:
    cluster.kubectl("create", "--dry-run=server", "--validate=strict", "--filename=-", stdin=chart.render(*flags))
    cluster.install(*flags)
    mark_ready(cluster, admitted_pods(cluster, replicas))

    services = [service["spec"] for service in cluster.list("services")]
    assert [service["clusterIP"] == "None" for service in services] == [False, True]
    for service in services:
        pods = cluster.list("pods", service["selector"])
        assert len(pods) == replicas
        offered = {port["name"] for port in pods[0]["spec"]["containers"][0]["ports"]}
        assert {port["targetPort"] for port in service["ports"]} <= offered

    until("every pod to be protected", lambda: cluster.list("pdb")[0]["status"]["currentHealthy"] == replicas)
    assert cluster.list("pdb")[0]["status"]["disruptionsAllowed"] == 1


def test_the_init_container_is_admitted_at_the_baseline_level(cluster: Cluster) -> None:
    levels = (f"pod-security.kubernetes.io/{mode}=baseline" for mode in ("enforce", "warn"))
    cluster.kubectl("label", "--overwrite", "namespace", cluster.namespace, *levels)
    cluster.install("--set=tables.claimName=tables,tables.chownImage=busybox")
    assert admitted_pods(cluster, 2)[0]["spec"]["initContainers"][0]["image"] == "busybox"


def test_the_service_monitor_scrapes_each_pod_once(cluster: Cluster) -> None:
    cluster.install(chart.EVERY_OPTION)
    [monitor] = cluster.list("servicemonitors", {"release": "monitoring"})
    [service] = cluster.list("services", monitor["spec"]["selector"]["matchLabels"])
    [endpoint] = monitor["spec"]["endpoints"]
    assert endpoint["port"] in [port["name"] for port in service["spec"]["ports"]]


def test_the_autoscaler_waits_out_a_burst_and_follows_lasting_load(cluster: Cluster, tmp_path: Path) -> None:
    def reasons() -> list[str]:
        return [condition["reason"] for condition in cluster.list("hpa")[0]["status"]["conditions"]]

    cluster.install()
    pods = admitted_pods(cluster, 2)
    mark_ready(cluster, pods)
    with busy_pods(cluster, pods, tmp_path):
        until("the autoscaler to see the load", lambda: "ScaleUpStabilized" in reasons())
        assert cluster.list("deployments")[0]["spec"]["replicas"] == 2

        # With a shorter delay, the same load has lasted long enough.
        cluster.install("--set=autoscaling.scaleUpDelaySeconds=1")
        assert len(admitted_pods(cluster, 3)) == 3


def test_the_proof_job_gets_a_pod_for_each_of_its_first_shares(cluster: Cluster) -> None:
    cluster.kubectl("create", "--validate=strict", f"--filename={DEPLOY / 'prove-job.yaml'}")
    (job,) = cluster.list("jobs")
    pods = admitted_pods(cluster, job["spec"]["parallelism"])
    shares = {int(pod["metadata"]["annotations"]["batch.kubernetes.io/job-completion-index"]) for pod in pods}
    assert shares == set(range(job["spec"]["parallelism"]))
    assert f"--part=$(SHARE)/{job['spec']['completions']}" in pods[0]["spec"]["containers"][0]["args"]
