"""What the chart computes and what it refuses."""

import pytest

import chart
from support import SLIDED, run


def test_the_default_image_is_this_release() -> None:
    version = run(SLIDED, "--version").split()[1]
    assert chart.pod()["containers"][0]["image"] == f"slided:{version}"


@pytest.mark.parametrize(
    ("flags", "requests", "limits"),
    [
        ([], {"cpu": 2, "memory": "1040Mi"}, {"cpu": 3, "memory": "5264Mi"}),
        ([chart.EVERY_OPTION], {"cpu": 1, "memory": "1648Mi"}, {"cpu": 2, "memory": "3444Mi"}),
    ],
)
def test_resources_follow_the_budgets(flags: list[str], requests: object, limits: object) -> None:
    assert chart.pod(*flags)["containers"][0]["resources"] == {"requests": requests, "limits": limits}


def test_given_resources_replace_the_computed_ones() -> None:
    assert chart.pod("--set=resources.requests.cpu=500m")["containers"][0]["resources"] == {"requests": {"cpu": "500m"}}


def test_the_grace_period_outlasts_pre_stop_and_the_drain() -> None:
    pod = chart.pod("--set=drainSeconds=90")
    container = pod["containers"][0]
    assert "--drain-time=90s" in container["args"]
    assert pod["terminationGracePeriodSeconds"] > container["lifecycle"]["preStop"]["sleep"]["seconds"] + 90


def test_the_replica_count_has_one_owner() -> None:
    assert "replicas" not in chart.deployment()["spec"]
    fixed = "--set=autoscaling.enabled=false,replicas=20"
    assert chart.deployment(fixed)["spec"]["replicas"] == 20
    assert "HorizontalPodAutoscaler" not in chart.render(fixed)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("wrokers=4", "wrokers"),
        ("workers=0", "workers"),
        ("tables.prepare={fifteen}", "fifteen"),
        ("tables.prepare={4x4}", "memoryMb of 1700"),
        ("replicas=9", "more than autoscaling.maxReplicas"),
        ("tls.verifyClients=true", "needs tls.secretName"),
    ],
)
def test_bad_values_are_refused_by_name(setting: str, cause: str) -> None:
    with pytest.raises(RuntimeError, match=f"(?s)Error: .*{cause}"):
        chart.render(f"--set={setting}")
