"""What the chart computes and what it refuses."""

import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

import chart
from support import SLIDED, background, run, until

# What a pod requests, in MiB, beside its full tables.
BASE_MEMORY = 640


def table_memory(*names: str, extra: tuple[str, ...] = ()) -> int:
    """The MiB that a pod requests for some sets."""
    flags = f"--set-json=tables.prepare={json.dumps(names)}", f"--set-json=extraArgs={json.dumps(extra)}"
    [container] = chart.pod(*flags, "--set=tables.memoryMb=0")["containers"]
    return int(container["resources"]["requests"]["memory"].removesuffix("Mi")) - BASE_MEMORY


def table_file(name: str, folder: Path) -> str | None:
    """The file in which the daemon would keep a set, if it knows that name."""
    said = run("sh", "-c", '"$@" || true', "sh", SLIDED, "tables", "verify", name, f"--table-dir={folder}")
    return said.removesuffix(" is missing\n") or None


def build_memory(name: str, folder: Path) -> int:
    """The MiB that the daemon needs to build a set, which it names when it has no room."""
    log, flags = folder / "log", ("--listen=127.0.0.1:0", f"--table-dir={folder}", "--table-mb=0", f"--prepare={name}")
    with background(log, SLIDED, "serve", *flags):
        return int(until("the set's size", lambda: re.search(r"need (\d+) MiB", log.read_text()))[1])


def test_the_default_image_is_this_release() -> None:
    version = run(SLIDED, "--version").split()[1]
    assert chart.pod()["containers"][0]["image"] == f"slided:{version}"


@pytest.mark.parametrize(
    ("flags", "requests", "limits"),
    [
        ([], {"cpu": 2, "memory": "1040Mi"}, {"cpu": 3, "memory": "6544Mi"}),
        ([chart.EVERY_OPTION], {"cpu": 1, "memory": "1648Mi"}, {"cpu": 2, "memory": "4724Mi"}),
    ],
)
def test_resources_follow_the_budgets(flags: list[str], requests: object, limits: object) -> None:
    assert chart.pod(*flags)["containers"][0]["resources"] == {"requests": requests, "limits": limits}


def test_given_resources_replace_the_computed_ones() -> None:
    assert chart.pod("--set=resources.requests.cpu=500m")["containers"][0]["resources"] == {"requests": {"cpu": "500m"}}


@pytest.mark.parametrize(("limit", "workers"), [("500m", 1), ("2500m", 2), ("3", 3), ("3.5", 3), ("16", 4)])
def test_the_workers_fit_in_a_given_cpu_limit(limit: str, workers: int) -> None:
    [container] = chart.pod(f"--set=workers=4,resources.limits.cpu={limit}")["containers"]
    assert f"--workers={workers}" in container["args"]


@pytest.mark.parametrize(
    "name",
    [
        *("4x4:spiral", "4x4:blank-first", "4x4:home-1-1-single-tile", "4x4:spiral:compact"),
        *("4x4:spiral:multi-tile:large", "5x5:multi-tile:home-1-2", "5x4:multi-tile:home-1-1"),
    ],
)
def test_the_memory_covers_a_set_under_any_name(name: str, tmp_path: Path) -> None:
    needed = build_memory(name, tmp_path)
    assert needed < table_memory(name) < needed * 1.2


@pytest.mark.parametrize("name", ["7x2", "7x2:multi-tile", "6x3:spiral"])
def test_the_memory_covers_what_this_daemon_builds(name: str, tmp_path: Path) -> None:
    run(SLIDED, "tables", "build", name, f"--table-dir={tmp_path}")
    [file] = tmp_path.glob("*.tables")
    assert file.stat().st_size < table_memory(name) << 20 < 3 * file.stat().st_size
    file.unlink()


def test_the_memory_covers_every_set_and_one_build() -> None:
    assert table_memory("4x4", "4x4:spiral", "5x5") == 1400 + 1400 + 755 + 740
    assert table_memory("4x4", extra=("--prepare", "4x4:spiral,5x5")) == table_memory("4x4", "4x4:spiral", "5x5")
    assert table_memory(extra=("--prepare=4x4:home-1-0",)) > table_memory("4x4")


def test_the_chart_has_a_size_for_exactly_the_sets_that_the_daemon_has(tmp_path: Path) -> None:
    shapes = [f"{width}x{height}" for width in range(2, 6) for height in range(width, 18) if 12 <= width * height <= 35]
    kinds = "", ":multi-tile", ":compact", ":large", ":multi-tile:large"
    for name in [*(shape + kind for shape in shapes for kind in kinds), *(f"4x4:home-1-0{kind}" for kind in kinds)]:
        if table_file(name, tmp_path):
            needed = build_memory(name, tmp_path)
            assert needed < table_memory(name) < needed * 1.2, name
        else:
            with pytest.raises(RuntimeError, match=f"there is no set {name}"):
                table_memory(name)


@pytest.mark.parametrize("sides", [(4, 4), (5, 5), (4, 5), (3, 6), (2, 7)], ids=str)
def test_names_that_share_a_file_count_once(sides: tuple[int, int], tmp_path: Path) -> None:
    by_file = defaultdict(list)
    for width, height in {sides, sides[::-1]}:
        homes = [f"home-{x}-{y}" for x in range(width) for y in range(height)]
        for home in ["blank-last", "blank-first", "snake", "spiral", *homes]:
            name = f"{width}x{height}:{home}"
            by_file[table_file(name, tmp_path)].append(name)
    firsts = [names[0] for names in by_file.values()]
    for names in by_file.values():
        assert table_memory(*names) == table_memory(names[0])
    assert table_memory(*firsts) > table_memory(*firsts[1:])


def test_the_daemon_is_told_what_the_computed_memory_allows_for_tables() -> None:
    def budget(*flags: str) -> str | None:
        [container] = chart.pod(*flags)["containers"]
        return {variable["name"]: variable["value"] for variable in container["env"]}.get("SLIDED_TABLE_MB")

    assert "SLIDED_TABLE_MB" in run(SLIDED, "serve", "--help")
    assert budget() == str(256 + 400)
    assert budget("--set=tables.prepare={4x4:spiral}") == str(256 + 1600)
    assert budget("--set=resources.limits.memory=1Gi") is None


def test_a_given_memory_limit_needs_room_for_a_build_only_without_a_claim() -> None:
    tight = "--set=tables.prepare={4x4:spiral},resources.limits.memory=1.5Gi"
    chart.render(tight, "--set=tables.claimName=tables")
    with pytest.raises(RuntimeError, match="need 1600 MiB"):
        chart.render(tight)


def test_a_memory_limit_that_holds_only_the_compact_5x5_set_is_refused_for_5x5() -> None:
    chart.render("--set=tables.prepare={5x5:compact},resources.limits.memory=1Gi")
    with pytest.raises(RuntimeError, match="need 1495 MiB"):
        chart.render("--set=tables.prepare={5x5},resources.limits.memory=1Gi")


def test_a_given_security_context_adds_to_the_default() -> None:
    given = chart.pod("--set=podSecurityContext.runAsUser=1000,podSecurityContext.supplementalGroups={2000}")
    assert given["securityContext"] == chart.pod()["securityContext"] | {
        "runAsUser": 1000,
        "supplementalGroups": [2000],
    }


def test_it_is_a_subchart_that_its_parent_can_turn_off(tmp_path: Path) -> None:
    shutil.copytree(chart.CHART, tmp_path / "charts/slided")
    dependency = {"name": "slided", "version": "*", "condition": "slided.enabled"}
    parent = {"apiVersion": "v2", "name": "game", "version": "1.0.0", "dependencies": [dependency]}
    (tmp_path / "Chart.yaml").write_text(yaml.safe_dump(parent))
    (tmp_path / "values.yaml").write_text("{global: {team: games}, slided: {enabled: true, workers: 3}}")
    assert "--workers=3" in run("helm", "template", "game", tmp_path)
    assert not run("helm", "template", "game", tmp_path, "--set=slided.enabled=false").strip()


def test_an_upgrade_that_reuses_older_values_gets_the_newer_defaults() -> None:
    assert chart.pod("--set=preStopSeconds=null,podSecurityContext=null,tables.chownImage=null") == chart.pod()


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
        ("tables.prepare={4x4:sprial}", "sprial is no layout"),
        ("tables.prepare={4x4:home-4-0}", "home-4-0 is no layout"),
        ("resources.limits.memory=256Mi", "need 390 MiB"),
        ("resources.limits.memory=400M", "need 390 MiB"),
        ("resources.limits.memory=3e8", "need 390 MiB"),
        ("replicas=9", "more than autoscaling.maxReplicas"),
        ("tables.chownImage=busybox", "needs tables.claimName"),
        ("tls.verifyClients=true", "needs tls.secretName"),
    ],
)
def test_bad_values_are_refused_by_name(setting: str, cause: str) -> None:
    with pytest.raises(RuntimeError, match=f"(?s)Error: .*{cause}"):
        chart.render(f"--set={setting}")
